package server

import (
	"fmt"
	"sync"
	"time"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

const (
	pageHits  = 500
	pageBytes = 1 << 20
	// flushEvery gathers hits into messages without a wait that anyone sees.
	flushEvery = 20 * time.Millisecond
)

// page holds what a scan has produced until the socket takes it. The scan never
// waits for the client: it fills at most one page and lets go of its slot.
type page struct {
	id int64

	mu       sync.Mutex
	bytes    int
	hits     []byte   // encoded, with commas between
	messages [][]byte // ready to write
	stale    bool     // the last message is progress that newer progress can replace
}

func (p *page) take(hit *record.Hit) bool {
	const envelope = 64 // of a message, in case each hit gets its own
	encoded := encode(hit)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes > 0 && p.bytes+len(encoded)+envelope > pageBytes {
		return false
	}
	p.bytes += len(encoded) + envelope
	if len(p.hits) > 0 {
		p.hits = append(p.hits, ',')
	}
	p.hits = append(p.hits, encoded...)
	return true
}

func (p *page) progress(progress wire.Progress) {
	message := encode(wire.Reply{Type: wire.SayProgress, ID: p.id, Progress: &progress})
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seal(); p.stale {
		p.messages = p.messages[:len(p.messages)-1]
	}
	p.messages, p.stale = append(p.messages, message), true
}

// seal turns the gathered hits into a message. The caller holds p.mu.
func (p *page) seal() {
	if len(p.hits) > 0 {
		p.messages = append(p.messages, fmt.Appendf(nil, `{"type":%q,"id":%d,"hits":[%s]}`, wire.SayHits, p.id, p.hits))
		p.hits, p.stale = nil, false
	}
}

// stream runs fill and writes what it puts on the page, all of it before returning.
func (p *page) stream(c *conn, fill func()) {
	filled := make(chan struct{})
	go func() {
		defer close(filled)
		fill()
	}()
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.flush(c)
		case <-filled:
			p.flush(c)
			return
		}
	}
}

func (p *page) flush(c *conn) {
	p.mu.Lock()
	p.seal()
	messages := p.messages
	p.messages, p.stale = nil, false
	p.mu.Unlock()
	for _, message := range messages {
		c.write(message)
	}
}
