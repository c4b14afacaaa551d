package client

import (
	"time"

	"kafseek/shared/wire"
)

// Silence is counted in beats of a timer and not by the clock, so that a tab
// which wakes from sleep first gets to read what has come meanwhile.
const beat = 5 * time.Second

// patience is how long the socket may be silent while a request is worked on. A
// search sends progress five times a second; a trace or count has steps that send none.
var patience = map[wire.Ask]time.Duration{wire.AskSearch: 30 * time.Second, wire.AskTrace: 2 * time.Minute, wire.AskCount: 2 * time.Minute}

// silence notices a socket that has died without closing, since a page is not told of pings.
type silence struct {
	owed   map[int64]time.Duration // the patience with each request that is not paused
	lasted time.Duration
	stop   func() // nil unless the timer is set
}

func (s *silence) forget() {
	if s.stop != nil {
		s.stop()
	}
	*s = silence{}
}

// expect is told of each request as it is written.
func (c *Client) expect(request wire.Request) {
	s, kind := &c.silence, request.Type
	if kind == wire.AskMore {
		kind = wire.AskSearch
	}
	if patience[kind] == 0 || c.open[request.ID] == nil {
		return
	}
	if s.stop == nil {
		*s = silence{owed: map[int64]time.Duration{}, stop: c.network.After(beat, c.listen)}
	}
	s.owed[request.ID] = patience[kind]
}

func (s *silence) hear(reply wire.Reply) {
	if s.lasted = 0; reply.Type == wire.SayPaused {
		delete(s.owed, reply.ID)
	}
}

func (c *Client) listen() {
	s := &c.silence
	s.lasted += beat
	for id, most := range s.owed {
		switch {
		case c.open[id] == nil:
			delete(s.owed, id)
		case s.lasted >= most:
			c.cut("The proxy stopped answering.")
			return
		}
	}
	if s.stop = nil; len(s.owed) > 0 {
		s.stop = c.network.After(beat, c.listen)
	}
}
