package server

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"kafseek/proxy/access"
	"kafseek/proxy/broker/brokertest"
	"kafseek/proxy/scan"
	"kafseek/shared/wire"
)

func TestMetricsCountRequestsAndNameNothingThatWasAsked(t *testing.T) {
	p := startProxy(t, Config{Version: "1.2.3"}, scan.Limits{}, parcels(30, 0))
	s := p.open()
	s.ask(searchFor(1, "NOT a-card-number"))
	s.page()
	s.ask(wire.Request{Type: "a-card-number", ID: 2})
	s.next()
	_, body := p.request("GET", "/metrics", http.Header{}) //nolint:bodyclose // request closes it
	for _, line := range []string{
		`kafseek_requests_total{outcome="end",request="search"} 1`,
		`kafseek_requests_total{outcome="bad-request",request="other"} 1`,
		`kafseek_request_duration_seconds_count{request="search"} 1`,
		`kafseek_hits_total 30`, `kafseek_scanned_records_total 30`, `kafseek_sockets 1`, `kafseek_build_info{version="1.2.3"} 1`,
	} {
		assert.Contains(t, body, line+"\n")
	}
	assert.Regexp(t, `kafseek_fetched_bytes_total [1-9]`, body)
	assert.NotContains(t, body, "a-card-number")
	assert.NotContains(t, body, brokertest.Topic)
}

func TestMetricsNeedALoginOnlyThroughAReverseProxy(t *testing.T) {
	gate := gateOf(t, access.Settings{Auth: wire.AuthToken, Tokens: []access.Token{{Name: "scraper", Secret: "secret"}}})
	p := startProxy(t, Config{Gate: gate}, scan.Limits{})
	p.dial(nil)
	for _, c := range []struct {
		header http.Header
		want   string
	}{
		{http.Header{}, "kafseek_refused_logins_total 1\n"},
		{http.Header{"X-Forwarded-For": {"192.0.2.1"}}, "need a login"},
		{http.Header{"Forwarded": {"for=192.0.2.1"}, "Authorization": {"Bearer wrong"}}, "need a login"},
		{http.Header{"X-Forwarded-For": {"192.0.2.1"}, "Authorization": {"Bearer secret"}}, "kafseek_sockets"},
		{http.Header{"Host": {"rebound.example"}}, "--allow-host"},
	} {
		_, body := p.request("GET", "/metrics", c.header) //nolint:bodyclose // request closes it
		assert.Contains(t, body, c.want, c.header)
	}
}
