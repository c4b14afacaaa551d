package server

import (
	"sync"

	"kafseek/shared/wire"
)

const (
	// maxSockets bounds the clients of one replica.
	maxSockets = 1024
	// The last keptSockets are for users who hold under fewSockets, so that one
	// runaway script cannot lock the rest out. A flat ceiling per user would
	// cramp a team that shares a token.
	keptSockets = maxSockets / 4
	fewSockets  = 16
)

var errFull = wire.Errorf(wire.Busy, "The proxy has %d clients, which is its limit. Try again shortly.", maxSockets)

// seats counts the sockets that have been let in. Its zero value is ready.
type seats struct {
	mu     sync.Mutex
	total  int
	byUser map[string]int
}

func (s *seats) taken() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.total
}

// take lets in a socket of this user, whose name is empty without a login.
func (s *seats) take(user string) (leave func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch held := s.byUser[user]; {
	case s.total == maxSockets:
		return nil, errFull
	case user != "" && held >= fewSockets && s.total >= maxSockets-keptSockets:
		return nil, wire.Errorf(wire.Busy, "The proxy is nearly full, and you have %d connections to it. Close some tabs or scripts, and try again.", held)
	case s.byUser == nil:
		s.byUser = map[string]int{}
	}
	s.total++
	s.byUser[user]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.total--
		if s.byUser[user]--; s.byUser[user] == 0 {
			delete(s.byUser, user)
		}
	}, nil
}
