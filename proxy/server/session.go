package server

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"kafseek/shared/wire"
)

// maxOpen bounds the requests under way or paused on one socket.
const maxOpen = 16

// session is one client's requests.
type session struct {
	*Server
	conn     *conn
	handlers sync.WaitGroup

	mu   sync.Mutex
	open map[int64]*exchange
}

// exchange is a request that has not had its last reply.
type exchange struct {
	wire.Request
	conn   *conn
	cancel context.CancelFunc
	more   chan struct{} // holds the client's wish for another page
}

// handler serves a request and returns its last reply.
type handler func(*Server, context.Context, *exchange) wire.Reply

var handlers = map[wire.Ask]handler{
	wire.AskSearch:     (*Server).search,
	wire.AskGet:        (*Server).get,
	wire.AskTopicNames: (*Server).topicNames,

	wire.AskGroups:      (*Server).groups,
	wire.AskGroup:       (*Server).group,
	wire.AskTopicGroups: (*Server).topicGroups,
	wire.AskTrace:       (*Server).trace,

	wire.AskTopics:  (*Server).topics,
	wire.AskTopic:   (*Server).topic,
	wire.AskCluster: (*Server).cluster,
	wire.AskCount:   (*Server).count,
	wire.AskPlan:    (*Server).plan,
}

func newSession(s *Server, c *conn) *session {
	return &session{Server: s, conn: c, open: map[int64]*exchange{}}
}

func (s *session) serve(serverCtx context.Context) {
	ctx, cancel := context.WithCancel(serverCtx)
	defer cancel()
	// A client that does not read must not hold up a shutdown.
	defer context.AfterFunc(serverCtx, func() { time.AfterFunc(partingTime, func() { s.conn.ws.Close() }) })()

	s.conn.send(wire.Reply{Type: wire.SayHello, Hello: s.hello()})
	messages := make(chan []byte)
	go func() {
		defer cancel()
		s.conn.receive(ctx, messages)
	}()
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	for ctx.Err() == nil {
		select {
		case message := <-messages:
			s.dispatch(ctx, message)
		case <-pings.C:
			s.conn.control(websocket.PingMessage, nil)
		case <-ctx.Done():
		}
	}
	if serverCtx.Err() == nil {
		s.conn.ws.Close() // the client has gone, so writes should fail at once
	}
	s.handlers.Wait()
	s.conn.control(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, "the proxy is shutting down"))
}

func (s *Server) hello() *wire.Hello {
	return &wire.Hello{
		Protocol: wire.Protocol, Version: s.cfg.Version, Cluster: s.cfg.Label, Since: wire.DefaultSince,
		Defaults: s.cfg.Scanner.Defaults(), Ceilings: s.cfg.Scanner.Limits().Ceilings, PageHits: pageHits, Formats: s.cfg.Scanner.Formats(), Examples: s.cfg.Examples,
		Pipelines: s.pipelines(),
	}
}

func (s *session) dispatch(ctx context.Context, message []byte) {
	var req wire.Request
	err := json.Unmarshal(message, &req)
	if err != nil {
		err = wire.Errorf(wire.BadRequest, "the message is not a request: %.200s", err)
	} else {
		err = s.route(ctx, req)
	}
	if err != nil {
		reply := failure(err)
		reply.ID = req.ID
		s.conn.send(reply)
	}
}

func (s *session) route(ctx context.Context, req wire.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	running, handle := s.open[req.ID], handlers[req.Type]
	switch {
	case req.Type == wire.AskCancel && running != nil:
		running.cancel()
	case req.Type == wire.AskCancel: // it crossed the last reply
	case req.Type == wire.AskMore && running != nil:
		select {
		case running.more <- struct{}{}:
		default:
		}
	case req.Type == wire.AskMore:
		return wire.Errorf(wire.BadRequest, "no search with id %d is open; go on with its cursor", req.ID)
	case handle == nil:
		return wire.Errorf(wire.BadRequest, "this proxy does not know the request type %.40q", req.Type)
	case req.ID <= 0 || running != nil:
		return wire.Errorf(wire.BadRequest, "a request needs an id above 0 that is not in use")
	case len(s.open) >= maxOpen:
		return wire.Errorf(wire.Busy, "%d requests are open on this socket; cancel one first", maxOpen)
	default:
		s.start(ctx, req, handle)
	}
	return nil
}

// start runs a handler. The caller holds s.mu.
func (s *session) start(ctx context.Context, req wire.Request, handle handler) {
	ctx, cancel := context.WithCancel(ctx)
	x := &exchange{Request: req, conn: s.conn, cancel: cancel, more: make(chan struct{}, 1)}
	s.open[req.ID] = x
	s.handlers.Go(func() {
		defer cancel()
		last := handle(s.Server, ctx, x)
		last.ID = req.ID
		// The id is free before the client can know it, but not while earlier
		// replies are stuck, or a client that never reads could pile these up.
		s.conn.writeAfter(encode(last), func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.open, req.ID)
		})
	})
}

func failure(err error) wire.Reply {
	return wire.Reply{Type: wire.SayError, Error: wire.AsError(err)}
}
