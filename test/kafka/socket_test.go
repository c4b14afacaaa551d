package kafka_test

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/shared/wire"
)

// proxy is a running kafseek serve.
type proxy struct {
	url string // of the site, with its final slash
}

// serve starts kafseek serve for this cluster.
func (k kafka) serve(t *testing.T, args ...string) proxy {
	t.Helper()
	return serve(t, slices.Concat(args, []string{"--brokers", k.brokers()})...)
}

// serve starts kafseek serve on a free loopback port. When the test ends it is
// interrupted, and must then stop cleanly.
func serve(t *testing.T, args ...string) proxy {
	t.Helper()
	var stderr strings.Builder
	cmd := command(t.Context(), slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, args)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Stderr, cmd.WaitDelay = &stderr, patience
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // its error is the test's own cancellation
		assert.True(t, cmd.ProcessState.Success(), "kafseek serve: %s\n%s", cmd.ProcessState, &stderr)
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	url, found := strings.CutPrefix(strings.TrimSpace(line), "Kafseek is at ")
	require.True(t, found, line)
	return proxy{url}
}

// socket is a client of the proxy, for one goroutine.
type socket struct {
	*websocket.Conn
	hello  wire.Hello
	lastID int64
}

// dial opens a socket and reads its greeting.
func (p proxy) dial(t *testing.T) *socket {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.DialContext(t.Context(), "ws"+strings.TrimPrefix(p.url, "http")+"ws", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	t.Cleanup(func() { conn.Close() })
	s := &socket{Conn: conn}
	greeting := s.next(t)
	require.NotNil(t, greeting.Hello)
	s.hello = *greeting.Hello
	return s
}

// send sends a request and returns its id, which is a new one unless the request has its own.
func (s *socket) send(t *testing.T, request wire.Request) int64 {
	t.Helper()
	if request.ID == 0 {
		s.lastID++
		request.ID = s.lastID
	}
	require.NoError(t, s.WriteJSON(request))
	return request.ID
}

// next waits for the next message.
func (s *socket) next(t *testing.T) (reply wire.Reply) {
	t.Helper()
	require.NoError(t, s.SetReadDeadline(time.Now().Add(patience)))
	require.NoError(t, s.ReadJSON(&reply))
	return reply
}

// ask sends a request and waits for its answer: the first reply that is neither
// progress nor hits. The hits before it are gathered into that reply.
func (s *socket) ask(t *testing.T, request wire.Request) wire.Reply {
	t.Helper()
	return s.answer(t, s.send(t, request))
}

// answer is the waiting half of ask.
func (s *socket) answer(t *testing.T, id int64) wire.Reply {
	t.Helper()
	var page wire.Reply
	for {
		reply := s.next(t)
		require.Equal(t, id, reply.ID, "a reply of type %s", reply.Type)
		page.Hits = append(page.Hits, reply.Hits...)
		if reply.Type != wire.SayHits && reply.Type != wire.SayProgress {
			reply.Hits = page.Hits
			return reply
		}
	}
}

// search asks for every page of a search, which must end in a summary.
func (s *socket) search(t *testing.T, search wire.Search) result {
	t.Helper()
	page := s.ask(t, wire.Request{Type: wire.AskSearch, Search: &search})
	hits := page.Hits
	for page.Type == wire.SayPaused {
		page = s.ask(t, wire.Request{Type: wire.AskMore, ID: page.ID})
		hits = append(hits, page.Hits...)
	}
	require.Equal(t, wire.SaySummary, page.Type, "%v", page.Error)
	return result{hits: hits, summary: *page.Summary}
}

func (s *socket) get(t *testing.T, get wire.Get) wire.Reply {
	t.Helper()
	return s.ask(t, wire.Request{Type: wire.AskGet, Get: &get})
}
