package kafkatest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// TokenEndpoint stands in for an OAuth server. It gives a client that knows the
// secret an unsigned JWT, good for an hour, which Kafka's default validator accepts.
type TokenEndpoint struct {
	URL    string
	Issued atomic.Int32
	Down   atomic.Bool
}

// NewTokenEndpoint serves on loopback until the test ends. A token's subject is the client's id.
func NewTokenEndpoint(t testing.TB, secret string) *TokenEndpoint {
	e := new(TokenEndpoint)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch client, given, _ := r.BasicAuth(); {
		case e.Down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case given != secret || r.PostFormValue("grant_type") != "client_credentials":
			w.WriteHeader(http.StatusUnauthorized)
			// Some servers repeat what they were sent.
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, given+r.PostFormValue("client_secret"))
		default:
			now := time.Now()
			claims := fmt.Sprintf(`{"sub":%q,"iat":%d,"exp":%d,"jti":"%d"}`, client, now.Unix()-1, now.Add(time.Hour).Unix(), e.Issued.Add(1))
			encode := base64.RawURLEncoding.EncodeToString
			fmt.Fprintf(w, `{"token_type":"Bearer","access_token":"%s.%s."}`, encode([]byte(`{"alg":"none"}`)), encode([]byte(claims)))
		}
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL + "/token"
	return e
}
