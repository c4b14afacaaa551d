package scan

import (
	"cmp"
	"math"
	"slices"
)

// holding is the weight of the hits that the lane has found and not delivered.
func (l *lane) holding() (bytes int) {
	for i := range l.hits {
		bytes += l.hits[i].weight
	}
	for _, p := range l.pieces {
		if p.result != nil {
			bytes += p.result.weight
		}
	}
	return bytes
}

// front is the rank at which the lane stands in the merge.
func (l *lane) front() int64 {
	if len(l.hits) > 0 {
		return l.hits[0].rank
	}
	return l.edge
}

// shed keeps the search within its memory for hits. Lanes whose turn is furthest
// off step back to their first hit, and read it again when the merge gets there.
// The nearest keeps its hits, so the search always advances.
func (r *run) shed() {
	var holders []*lane
	r.held = 0
	for _, l := range r.lanes {
		if bytes := l.holding(); bytes > 0 {
			holders, r.held = append(holders, l), r.held+bytes
		}
	}
	if r.held <= r.heldBytes {
		return
	}
	slices.SortStableFunc(holders, func(a, b *lane) int { return cmp.Compare(a.front(), b.front()) })
	for _, l := range slices.Backward(holders[1:]) {
		if r.held <= r.heldBytes {
			return
		}
		r.held -= l.holding()
		fetching, job := l.fetching, l.job // that answer will find its piece gone
		l.rewind()
		l.fetching, l.job = fetching, job
	}
}

// mayReadAhead tells which lanes may fetch. Once hits fill half their memory it
// is only those that the merge is waiting for, or shed would undo the work.
func (r *run) mayReadAhead() func(*lane) bool {
	if r.held <= r.heldBytes/2 {
		return func(*lane) bool { return true }
	}
	next := int64(math.MaxInt64)
	for _, l := range r.lanes {
		if len(l.hits) > 0 {
			next = min(next, l.front())
		}
	}
	return func(l *lane) bool { return l.active() && l.edge <= next && !l.pieces[0].claimed }
}
