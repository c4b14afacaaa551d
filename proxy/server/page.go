package server

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"kafseek/proxy/rescue"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

const (
	// PageHits is the most hits in a page, and the default.
	PageHits  = 500
	pageBytes = 1 << 20
	// flushEvery gathers hits into messages without a wait that anyone sees.
	flushEvery = 20 * time.Millisecond
)

// page holds what a scan has produced until the socket takes it. The scan never
// waits for the client: it fills at most one page and lets go of its slot.
type page struct {
	id   int64
	conn *conn
	// first is closed by the first hit, which does not wait for others.
	first chan struct{}
	load  load

	mu       sync.Mutex
	bytes    int
	hits     []byte    // encoded, with commas between
	messages []message // ready to write
	queued   bool      // by the latest news
}

type message struct {
	kind wire.Say
	text []byte
}

func (p *page) take(hit *record.Hit) bool {
	const envelope = 64 // of a message, in case each hit gets its own
	encoded := encode(hit)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes > 0 && p.bytes+len(encoded)+envelope > pageBytes {
		return false
	}
	if p.bytes == 0 {
		close(p.first)
	}
	p.bytes += len(encoded) + envelope
	before := len(p.hits)
	if before > 0 {
		p.hits = append(p.hits, ',')
	}
	p.hits = append(p.hits, encoded...)
	p.conn.account.charge(len(p.hits) - before)
	return true
}

func (p *page) progress(progress wire.Progress) {
	p.news(wire.Reply{Type: wire.SayProgress, Progress: &progress})
}

// news queues a reply that makes any earlier one of its type needless.
func (p *page) news(reply wire.Reply) {
	reply.ID = p.id
	latest := message{reply.Type, encode(reply)}
	p.mu.Lock()
	defer p.mu.Unlock()
	if queued := reply.Progress != nil && reply.Progress.Queued; queued != p.queued {
		p.load.of(p.queued).Dec()
		p.load.of(queued).Inc()
		p.queued = queued
	}
	p.seal()
	if i := slices.IndexFunc(p.messages, func(m message) bool { return m.kind == reply.Type }); i >= 0 {
		p.conn.account.charge(-len(p.messages[i].text))
		p.messages = slices.Delete(p.messages, i, i+1)
	}
	p.messages = append(p.messages, latest)
	p.conn.account.charge(len(latest.text))
}

// seal turns the gathered hits into a message. The caller holds p.mu.
func (p *page) seal() {
	if len(p.hits) > 0 {
		text := fmt.Appendf(nil, `{"type":%q,"id":%d,"hits":[%s]}`, wire.SayHits, p.id, p.hits)
		p.conn.account.charge(len(text) - len(p.hits))
		p.messages, p.hits = append(p.messages, message{wire.SayHits, text}), nil
	}
}

// stream runs fill and writes what it puts on the page, all of it before
// returning fill's error.
func (x *exchange) stream(fill func(*page) error) error {
	p := &page{id: x.ID, conn: x.conn, first: make(chan struct{}), load: x.load}
	filled := make(chan error, 1)
	go func() {
		p.load.running.Inc()
		var err error
		bug := rescue.Run(func() { err = fill(p) })
		p.load.of(p.queued).Dec()
		filled <- cmp.Or(bug, err)
	}()
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for first := p.first; ; {
		select {
		case <-first:
			first = nil
			p.flush()
		case <-ticker.C:
			p.flush()
		case err := <-filled:
			p.flush()
			return err
		}
	}
}

func (p *page) flush() {
	p.mu.Lock()
	p.seal()
	messages := p.messages
	p.messages = nil
	p.mu.Unlock()
	for _, m := range messages {
		p.conn.account.charge(-len(m.text)) // write takes the charge over
		p.conn.write(m.text)
	}
}
