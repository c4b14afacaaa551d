package access

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/proxy/access/accesstest"
	"kafseek/shared/wire"
)

// who gives the user and their groups, or the error.
func who(t *testing.T, s Settings, peer string, header http.Header) string {
	gate, err := NewGate(s)
	require.NoError(t, err)
	user, err := gate.Identify(&http.Request{RemoteAddr: peer, Header: header})
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{user.Name}, user.Groups...), "|") + "."
}

func TestOnlyAListedTokenGetsIn(t *testing.T) {
	s := Settings{Auth: wire.AuthToken, Tokens: []Token{{"ci", "s3cret\r\n", []string{"robots"}}}}
	for header, want := range map[string]string{
		"Bearer s3cret": "ci|robots.", "bearer  s3cret ": "ci|robots.",
		"Bearer s3cre": "does not know", "Bearer": "does not know", "Basic s3cret": "needs a token", "": "needs a token",
	} {
		assert.Contains(t, who(t, s, "", http.Header{"Authorization": {header}}), want, header)
	}
}

func TestHeadersCountOnlyFromAListedProxy(t *testing.T) {
	s := Settings{Auth: wire.AuthHeader, Header: Header{Proxies: []string{" 10.0.0.0/24", "::1"}}}
	for _, c := range []struct {
		peer  string
		users []string
		want  string
	}{
		{"10.0.0.7:1", []string{"u1"}, "u1|a|b c|d."},
		{"[::ffff:10.0.0.7]:1", []string{"u1"}, "u1|"},
		{"[::1]:1", []string{"u1"}, "u1|"},
		{"10.0.1.7:1", []string{"u1"}, "10.0.1.7 is not one of"},
		{"10.0.0.7:1", nil, "exactly one X-Forwarded-User"},
		{"10.0.0.7:1", []string{"admin", "u1"}, "exactly one"},
	} {
		header := http.Header{"X-Forwarded-User": c.users, "X-Forwarded-Groups": {"a, b c,", "d"}, "X-Forwarded-For": {"10.0.0.7"}}
		assert.Contains(t, who(t, s, c.peer, header), c.want, "%+v", c)
	}
}

func TestOnlyTheProvidersOwnLiveTokensGetIn(t *testing.T) {
	type claims = accesstest.Claims
	p, other := accesstest.Start(t, accesstest.Behaviour{}), accesstest.Start(t, accesstest.Behaviour{})
	unsigned := "eyJhbGciOiJub25lIn0." + strings.Split(p.Token(nil), ".")[1] + "."
	for _, c := range []struct{ token, groupsClaim, want string }{
		{p.Token(claims{"email": "u1@example.com", "groups": []string{"a", "b"}}), "", "u1@example.com|a|b."},
		{p.Token(claims{"realm": claims{"roles": []string{"a"}}}), "realm.roles", "u-1|a."},
		{p.Token(claims{"https://example.com/groups": "a"}), "https://example.com/groups", "u-1|a."},
		{p.Token(claims{"aud": "api"}), "", "u-1."},
		{p.Token(claims{"aud": "another"}), "", "another client"},
		{p.Token(claims{"exp": time.Now().Unix() - 1}), "", "expired"},
		{p.Token(claims{"exp": nil}), "", "the token"},
		{p.Token(claims{"iss": other.URL}), "", "not a valid one"},
		{other.Token(claims{"iss": p.URL}), "", "not a valid one"},
		{unsigned, "", "not a valid one"},
	} {
		s := Settings{Auth: wire.AuthOIDC, OIDC: OIDC{Issuer: p.URL, ClientID: accesstest.ClientID, Audiences: []string{"api"}, GroupsClaim: c.groupsClaim}}
		assert.Contains(t, who(t, s, "", http.Header{"Authorization": {"Bearer " + c.token}}), c.want)
	}
}

func TestProviderThatWasDownIsAskedAgain(t *testing.T) {
	p := accesstest.Start(t, accesstest.Behaviour{Down: true})
	gate, err := NewGate(Settings{Auth: wire.AuthOIDC, OIDC: OIDC{Issuer: p.URL, ClientID: accesstest.ClientID}})
	require.NoError(t, err)
	assert.Contains(t, gate.Login(t.Context()).Problem, "cannot use the identity provider")
	p.Behave(accesstest.Behaviour{})
	assert.Equal(t, "openid profile email", gate.Login(t.Context()).Provider.Scope)
	p.Behave(accesstest.Behaviour{Down: true})
	_, err = gate.Verify(t.Context(), p.Token(nil))
	assert.ErrorIs(t, err, ErrProvider, "missing keys are not the token's fault")
}

func TestGateThatCouldNotKeepAnyoneOutIsRefused(t *testing.T) {
	for want, s := range map[string]Settings{
		"takes none, token":  {Auth: "basic"},
		"KAFSEEK_AUTH_TOKEN": {Auth: wire.AuthToken},
		"is empty":           {Auth: wire.AuthToken, Tokens: []Token{{Name: "a", Secret: "\n"}}},
		"are the same":       {Auth: wire.AuthToken, Tokens: []Token{{Name: "a", Secret: "x"}, {Name: "b", Secret: "x"}}},
		"--trusted-proxy":    {Auth: wire.AuthHeader},
		"not an address":     {Auth: wire.AuthHeader, Header: Header{Proxies: []string{"gateway"}}},
		"--oidc-client-id":   {Auth: wire.AuthOIDC, OIDC: OIDC{Issuer: "https://id.example"}},
		"start with https":   {Auth: wire.AuthOIDC, OIDC: OIDC{Issuer: "http://id.example", ClientID: "k"}},
	} {
		_, err := NewGate(s)
		assert.ErrorContains(t, err, want)
	}
}

func TestRulesDenyWhatTheyDoNotGrant(t *testing.T) {
	rules := Rules{{[]string{"shop"}, []string{"orders.*", "*s"}}, {[]string{"*"}, []string{"news"}}, {[]string{"sre"}, []string{"*"}}}
	shop := rules.Grant(User{Groups: []string{"shop"}})
	for topic, want := range map[string]bool{"orders.paid": true, "news": true, "payroll": false, "Orders.paid": false, "__consumer_offsets": false} {
		assert.Equal(t, want, shop.Allows(topic), topic)
	}
	for glob, want := range map[string]bool{"orders.*": true, "orders.p?id": true, "*s": true, "orders*": false, "*": false} {
		assert.Equal(t, want, shop.Covers(glob), glob)
	}
	assert.Equal(t, Grant{"news"}, rules.Grant(User{}))
	assert.True(t, rules.Grant(User{Groups: []string{"sre"}}).Whole())
	assert.True(t, Rules(nil).Grant(User{}).Whole())
	assert.Empty(t, Rules{}.Grant(User{Groups: []string{"sre"}}))
}
