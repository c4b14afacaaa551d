package scan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"kafseek/shared/wire"
)

// review gives a live tail's failed lanes another chance, and starts lanes for
// partitions and topics that are new or were made again, from their first record.
// A lane must keep its position through any fault, or it would start there too.
func (s *Search) review(ctx context.Context) {
	s.tail.reviewed = time.Now()
	fresh, err := s.freshLanes(ctx)
	if err != nil || len(fresh) > maxLanes { // one topic that is gone must not stop the others
		for _, l := range s.lanes {
			if l.Planned && !errors.Is(l.err, errRemade) {
				l.err = nil
			}
		}
		return
	}
	known := slices.SortedFunc(slices.Values(slices.Concat(s.lanes, s.tail.absent)), compareLanes)
	var lanes, unplanned []*lane
	for _, l := range fresh {
		lanes = append(lanes, s.carryOver(l, ofTopic(known, l.topic.name))...)
	}
	for _, l := range lanes {
		if !l.Planned && l.err == nil {
			unplanned = append(unplanned, l)
		}
	}
	if s.fixRanges(ctx, unplanned); ctx.Err() == nil {
		s.replaceLanes(lanes, known)
	}
}

// carryOver gives the lanes that stand for a fresh one, given the old lanes of its topic.
func (s *Search) carryOver(l *lane, old []*lane) (lanes []*lane) {
	if len(old) > 0 && old[0].Partition == wire.WholeTopic {
		l.Began = old[0].Began
	} else if len(old) > 0 && l.Partition == wire.WholeTopic {
		for _, was := range old {
			kept := s.newLane(was.topic, was.position, l.err)
			kept.read = was.read
			lanes = append(lanes, kept)
		}
		return lanes
	}
	if i, ok := slices.BinarySearchFunc(old, l, compareLanes); ok && old[i].topic.idText == l.topic.idText {
		l.position, l.read, l.gauge = old[i].position, old[i].read, old[i].gauge
	} else if !s.mayHoldKey(l) {
		return nil
	}
	return []*lane{l}
}

// replaceLanes keeps the search's totals as they were.
func (s *Search) replaceLanes(lanes, known []*lane) {
	before := s.read()
	s.lanes, s.tail.retired, s.tail.absent = lanes, tally{}, nil
	for _, l := range lanes {
		l.resume()
	}
	s.tail.retired = before.minus(s.read())
	for _, l := range known {
		if _, listed := slices.BinarySearchFunc(lanes, l, compareLanes); !listed && l.Planned && len(s.tail.absent) < maxLanes {
			l.read, s.tail.absent = tally{}, append(s.tail.absent, l)
		}
	}
}

// ofTopic picks one topic's lanes from those that compareLanes has sorted.
func ofTopic(lanes []*lane, name string) []*lane {
	from, _ := slices.BinarySearchFunc(lanes, name, func(l *lane, name string) int { return strings.Compare(l.topic.name, name) })
	to, _ := slices.BinarySearchFunc(lanes, name+"\x00", func(l *lane, name string) int { return strings.Compare(l.topic.name, name) })
	return lanes[from:to]
}

func compareLanes(a, b *lane) int {
	if byName := strings.Compare(a.topic.name, b.topic.name); byName != 0 {
		return byName
	}
	return int(a.Partition - b.Partition)
}
