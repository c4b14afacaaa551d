package scan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"kafseek/proxy/broker"
	"kafseek/shared/wire"
)

const (
	// tailPoll is how often a live tail that has caught up asks where the logs end.
	tailPoll = 300 * time.Millisecond
	// tailReview is how often it looks for new partitions and tries failed ones again.
	tailReview = 10 * time.Second
	// tailLag is how long a tail under ceilings may be behind before it jumps to the end.
	tailLag = 10 * time.Second
)

var errBehind = errors.New("the tail has fallen behind")

// tail is the state of a live tail between rounds.
type tail struct {
	caughtUp time.Time
	reviewed time.Time
	skipped  int64
}

// keepReading reads in rounds, each up to where the logs then end.
func (r *run) keepReading(ctx context.Context) wire.Stop {
	if r.tail.caughtUp.IsZero() {
		r.tail.caughtUp, r.tail.reviewed = time.Now(), time.Now()
	}
	for {
		stop, behind := r.round(ctx)
		if stop != wire.StopEnd && !behind {
			return stop
		}
		r.await(func() {
			if broker.Pause(ctx, tailPoll) == nil {
				r.extend(ctx, behind)
			}
		})
		r.tail.caughtUp = time.Now()
		r.report()
	}
}

// round reads what is planned. Under ceilings it gives up once it has been at
// that for too long: a tail that shows old records is no longer live.
func (r *run) round(ctx context.Context) (stop wire.Stop, behind bool) {
	if r.scanner.limits.Ceilings != (wire.Caps{}) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, r.tail.caughtUp.Add(tailLag), errBehind)
		defer cancel()
	}
	if stop = r.read(ctx); stop == wire.StopEnd && ctx.Err() != nil {
		stop = interruption(ctx)
	}
	return stop, stop == wire.StopCancelled && errors.Is(context.Cause(ctx), errBehind)
}

// extend moves each lane's end to where its log now ends, and with jump its position too.
func (s *Search) extend(ctx context.Context, jump bool) {
	if time.Since(s.tail.reviewed) >= tailReview {
		s.review(ctx)
	}
	healthy := slices.DeleteFunc(slices.Clone(s.lanes), func(l *lane) bool { return l.err != nil })
	ends := s.scanner.cluster.Offsets(ctx, partitionsOf(healthy), broker.LogEnd, broker.ReadUncommitted)
	grown := slices.DeleteFunc(slices.Clone(healthy), func(l *lane) bool {
		end := ends[l.partition()]
		return end.Err != nil || end.Offset <= l.Stable
	})
	stables := s.scanner.cluster.Offsets(ctx, partitionsOf(grown), broker.LogEnd, broker.ReadCommitted)
	if ctx.Err() != nil {
		return
	}
	for _, l := range healthy {
		end, stable := ends[l.partition()], stables[l.partition()]
		if l.err = errors.Join(end.Err, stable.Err); l.err != nil {
			continue
		}
		l.End = max(l.End, end.Offset)
		l.Stable = max(l.Stable, min(stable.Offset, l.End))
		if l.To = max(l.To, l.Stable); s.uncommitted {
			l.To = l.End
		}
		if jump && l.At < l.To {
			s.tail.skipped += l.To - l.At
			l.addGap(wire.Gap{Span: l.unread(false), Reason: "the live tail skipped them to catch up"})
			l.At = l.To
		}
		l.resume()
	}
}

// review gives failed lanes another chance, and starts lanes for partitions and
// topics that are new or were made again, from their first record.
func (s *Search) review(ctx context.Context) {
	s.tail.reviewed = time.Now()
	fresh, err := s.freshLanes(ctx)
	if err != nil || len(fresh) > maxLanes {
		return
	}
	fresh = slices.DeleteFunc(fresh, func(l *lane) bool { return !s.mayHoldKey(l) })
	var unplanned []*lane
	for i, l := range fresh {
		at, known := slices.BinarySearchFunc(s.lanes, l, compareLanes)
		switch {
		case known && s.lanes[at].Planned && s.lanes[at].topic.idText == l.topic.idText:
			l.position, l.read, l.gauge = s.lanes[at].position, s.lanes[at].read, s.lanes[at].gauge
		case l.err == nil:
			unplanned = append(unplanned, fresh[i])
		}
	}
	s.fixRanges(ctx, unplanned)
	if ctx.Err() == nil {
		for _, l := range fresh {
			l.resume()
		}
		s.lanes = fresh
	}
}

func compareLanes(a, b *lane) int {
	if byName := strings.Compare(a.topic.name, b.topic.name); byName != 0 {
		return byName
	}
	return int(a.Partition - b.Partition)
}
