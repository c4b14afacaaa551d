// Package queue shares a number of slots fairly among users.
package queue

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// patience is how long a ticket waits before it counts as urgent, so that a
// stream of urgent ones cannot keep it out for ever.
const patience = 10 * time.Second

type userKey struct{}

// WithUser says whose work ctx is for. Work without a user is all one user's.
func WithUser(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// Queue hands out slots. The next goes to the user who holds fewest; among
// equals to an urgent ticket, then to the user served longest ago, then by
// arrival. It is safe for concurrent use.
type Queue struct {
	slots, perUser int

	mu      sync.Mutex
	held    int
	leaving int // holders that were told to give way and have yet to
	clock   int64
	users   map[string]*user // who hold or wait
	waiting []*Ticket
}

type user struct {
	name          string
	held, tickets int
	served        int64 // by the Queue's clock
}

// Ticket is a place in a Queue, and then a slot.
type Ticket struct {
	queue  *Queue
	user   *user
	urgent bool
	number int64
	since  time.Time // of joining, and then of being admitted
	ready  chan struct{}

	admitted, leaving bool
}

// New returns a Queue of this many slots, of which one user holds at most
// perUser. A zero means no limit.
func New(slots, perUser int) *Queue {
	const unlimited = 1 << 30
	return &Queue{slots: cmp.Or(slots, unlimited), perUser: cmp.Or(perUser, unlimited), users: map[string]*user{}}
}

// Join takes a ticket for ctx's user, who must Leave once.
func (q *Queue) Join(ctx context.Context, urgent bool) *Ticket {
	name, _ := ctx.Value(userKey{}).(string)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.users[name] == nil {
		q.users[name] = &user{name: name}
	}
	q.clock++
	t := &Ticket{queue: q, user: q.users[name], urgent: urgent, number: q.clock, since: time.Now(), ready: make(chan struct{})}
	t.user.tickets++
	q.waiting = append(q.waiting, t)
	q.admit()
	return t
}

// Take is Join and Wait. After an error there is nothing to leave.
func (q *Queue) Take(ctx context.Context, urgent bool) (*Ticket, error) {
	t := q.Join(ctx, urgent)
	if err := t.Wait(ctx); err != nil {
		t.Leave()
		return nil, err
	}
	return t, nil
}

// Waiting counts the tickets that have no slot yet: all, and those of ctx's user.
func (q *Queue) Waiting(ctx context.Context) (all, own int) {
	name, _ := ctx.Value(userKey{}).(string)
	q.mu.Lock()
	defer q.mu.Unlock()
	if u := q.users[name]; u != nil {
		own = u.tickets - u.held
	}
	return len(q.waiting), own
}

func (q *Queue) admit() {
	for q.held < q.slots && len(q.waiting) > 0 {
		next := slices.MinFunc(q.waiting, order(time.Now()))
		if next.user.held >= q.perUser { // and nobody who waits holds fewer
			return
		}
		q.strike(next)
		q.clock++
		q.held++
		next.user.held++
		next.user.served, next.admitted, next.since = q.clock, true, time.Now()
		close(next.ready)
	}
}

func (q *Queue) strike(t *Ticket) {
	q.waiting = slices.DeleteFunc(q.waiting, func(w *Ticket) bool { return w == t })
}

func order(now time.Time) func(a, b *Ticket) int {
	class := func(t *Ticket) int {
		if t.urgent || now.Sub(t.since) > patience {
			return 0
		}
		return 1
	}
	return func(a, b *Ticket) int {
		return cmp.Or(a.user.held-b.user.held, class(a)-class(b), cmp.Compare(a.user.served, b.user.served), cmp.Compare(a.number, b.number))
	}
}

// Wait returns once the ticket has its slot, or with ctx's error.
func (t *Ticket) Wait(ctx context.Context) error {
	select {
	case <-t.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Place is 1 for the ticket that is next as things stand, and 0 for one with a slot.
func (t *Ticket) Place() int {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	place, compare := 0, order(time.Now())
	for _, other := range t.queue.waiting {
		if !t.admitted && compare(other, t) <= 0 {
			place++
		}
	}
	return place
}

// GiveWay reports whether the holder should leave for someone who waits: after
// holding for brief if they are urgent, and for long otherwise. No more holders
// are told to than there are takers.
func (t *Ticket) GiveWay(brief, long time.Duration) bool {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	held, takers := time.Since(t.since), 0
	for _, w := range q.waiting {
		// Another user takes the slot only if that leaves the shares no less even.
		if (w.user == t.user || w.user.held < t.user.held) && (held >= long || w.urgent && held >= brief) {
			takers++
		}
	}
	if !t.leaving && takers > q.leaving {
		t.leaving = true
		q.leaving++
	}
	return t.leaving
}

// Leave gives up the slot, or the place.
func (t *Ticket) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.admitted {
		q.held--
		t.user.held--
	} else {
		q.strike(t)
	}
	if t.leaving {
		q.leaving--
	}
	if t.user.tickets--; t.user.tickets == 0 {
		delete(q.users, t.user.name)
	}
	q.admit()
}
