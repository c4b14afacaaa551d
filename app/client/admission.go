package client

import (
	"net/url"
	"strings"

	"kafseek/shared/wire"
)

// Credentials answer a proxy that wants to know who is asking.
type Credentials interface {
	// Challenge gives the token to send. Without one the client is SignedOut until SignIn.
	Challenge(wire.Login) (token string)
	// Accepted is called each time that the proxy knows the user.
	Accepted()
}

// Identify sets what answers the proxy's challenges.
func (c *Client) Identify(credentials Credentials) { c.credentials = credentials }

// OnAnswer has f called when the proxy has greeted the client or refused it the cluster.
func (c *Client) OnAnswer(f func()) { c.answered = f }

// SignIn connects again, now that there may be a token.
func (c *Client) SignIn() {
	if c.state == SignedOut {
		c.state = Offline
	}
	c.Connect()
}

// Cluster names the one that was chosen or that the proxy gave, or is "".
func (c *Client) Cluster() string { return c.cluster }

// Choose hangs up, and drops every request without an answer. The next
// connection is to this cluster, or for "" to the user's first.
func (c *Client) Choose(cluster string) {
	c.hangUp()
	if c.state != SignedOut {
		c.state = Offline
	}
	c.cluster, c.problem, c.open, c.waiting = cluster, "", map[int64]func(wire.Reply){}, nil
	if c.hello != nil {
		c.hello = beforeCluster(c.hello)
	}
}

// beforeCluster keeps what a greeting says of the user, and nothing of a cluster.
func beforeCluster(h *wire.Hello) *wire.Hello {
	return &wire.Hello{Version: h.Version, User: h.User, Clusters: h.Clusters, Since: wire.DefaultSince, Defaults: wire.DefaultCaps()}
}

func (c *Client) socketAddress() string {
	switch {
	case c.cluster == "":
		return c.address
	case strings.Contains(c.address, "?"):
		return c.address + "&cluster=" + url.QueryEscape(c.cluster)
	}
	return c.address + "?cluster=" + url.QueryEscape(c.cluster)
}

// challenged keeps the requests that have not been sent, for when the user is known.
func (c *Client) challenged(login wire.Login) {
	if c.credentials == nil {
		c.fail(Offline, "The proxy wants a token, and this page has no way to get one.")
		return
	}
	if token := c.credentials.Challenge(login); token != "" {
		c.write(wire.Request{Type: wire.AskLogin, Token: token})
		return
	}
	wasOnline := c.state == Online
	c.hangUp()
	if c.state, c.problem = SignedOut, ""; wasOnline {
		c.endRequests("The sign-in expired.")
	}
}

func (c *Client) refused(reply wire.Reply) {
	c.hello = beforeCluster(reply.Hello)
	c.known()
	c.fail(Refused, reply.Error.Message)
	c.answered()
}

func (c *Client) known() {
	if c.credentials != nil {
		c.credentials.Accepted()
	}
}
