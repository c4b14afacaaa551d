package scan

import (
	"context"
	"errors"
	"slices"
	"time"

	"kafseek/shared/wire"
)

// errTimeCap is the cause of a context that the search's own time cap ended.
var errTimeCap = errors.New("the time cap was reached")

// run is a Search while it fills one page.
type run struct {
	*Search
	page     Page
	pageHits int64
	refused  bool // the page turned a hit down

	started    time.Time // zero while queued
	ticker     *time.Ticker
	lastCursor time.Time

	fullFetch  int
	maxJobs    int
	jobs       int   // under way
	askedBytes int64 // by fetches under way
	work       context.Context
	fetched    chan *job
	matched    chan *job
}

// read fetches and matches until the page is full or reading must stop, and
// says why. When it returns, the lanes hold only what was delivered, and no
// goroutine of its own is left.
func (r *run) read(ctx context.Context) wire.Stop {
	r.fullFetch = r.scanner.pace.fetchBytes()
	// A job waits for the network part of the time, so the cores need a few more.
	r.maxJobs = min(cap(r.scanner.readers), 14) + 2
	r.fetched, r.matched = make(chan *job), make(chan *job)
	var endWork context.CancelFunc
	r.work, endWork = context.WithCancel(ctx)

	stop := r.loop(ctx)
	endWork()
	for r.jobs > 0 {
		select {
		case j := <-r.fetched:
			r.arrive(j)
			r.finish(j)
		case j := <-r.matched:
			r.accept(j)
			r.finish(j)
		}
	}
	r.deliver(true)
	for _, l := range r.lanes {
		l.rewind()
	}
	return stop
}

func (r *run) loop(ctx context.Context) wire.Stop {
	for {
		r.deliver(false)
		switch {
		case r.full():
			return wire.StopPage
		case !slices.ContainsFunc(r.lanes, (*lane).active):
			return wire.StopEnd
		case ctx.Err() != nil:
			return interruption(ctx)
		}
		if r.schedule(); r.jobs == 0 {
			if r.budget().records > 0 {
				return wire.StopByteCap
			}
			if !r.refund() {
				return wire.StopScanCap
			}
			continue
		}
		select {
		case j := <-r.fetched:
			if r.arrive(j); ctx.Err() == nil { // else its errors are only the interruption
				r.claim(j)
			}
			r.startMatching(j)
		case j := <-r.matched:
			r.accept(j)
			r.finish(j)
		case <-r.ticker.C:
			r.report()
		case <-ctx.Done():
		}
	}
}

func interruption(ctx context.Context) wire.Stop {
	if errors.Is(context.Cause(ctx), errTimeCap) {
		return wire.StopTimeout
	}
	return wire.StopCancelled
}

func (r *run) launch(j *job) {
	r.jobs++
	r.askedBytes += int64(j.bytes)
	go func() {
		r.scanner.fetch(r.work, j)
		r.fetched <- j
	}()
}

func (r *run) arrive(j *job) {
	r.askedBytes -= int64(j.bytes)
	r.fetchedBytes += int64(j.got)
}

func (r *run) startMatching(j *job) {
	if len(j.tasks) == 0 {
		r.finish(j)
		return
	}
	go func() {
		r.match(r.work, j)
		r.scanner.release(j) // at once, since the run may be waiting on its client
		r.matched <- j
	}()
}

func (r *run) finish(j *job) {
	r.scanner.release(j)
	r.jobs--
}
