package histogram

import (
	"math"
	"slices"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// Reading is what a scan has said of how far it got.
type Reading struct {
	Order wire.Order
	// Summary is the latest, or nil.
	Summary *wire.Summary
	// Frontier and Problem are from the latest progress or summary.
	Frontier *record.Instant
	Problem  bool
}

// certainty is how far the bars at some time can be believed.
type certainty string

const (
	unread   certainty = "not read"
	doubtful certainty = "may have more"
	likely   certainty = "probably read" // by the frontier, which promises nothing
)

type stretch struct {
	from, to  int64
	certainty certainty
}

// stretches are the times that are not known to have been read in full.
func (r Reading) stretches() []stretch {
	const first, last = math.MinInt64, math.MaxInt64
	switch {
	case r.Summary != nil && r.Summary.Complete:
		return nil
	case r.damaged():
		return []stretch{{first, last, doubtful}}
	case r.Order == wire.Oldest && r.Frontier != nil:
		return []stretch{{int64(*r.Frontier), last, unread}, {first, int64(*r.Frontier), likely}}
	}
	confirmed := int64(last)
	if r.Summary != nil && r.Summary.ReadSince != nil {
		confirmed = int64(*r.Summary.ReadSince)
	}
	if r.Frontier == nil {
		return []stretch{{first, confirmed, doubtful}}
	}
	edge := min(int64(*r.Frontier), confirmed)
	return []stretch{{first, edge, unread}, {edge, confirmed, likely}}
}

// damaged reports whether hits could be missing at any time, however far the scan has got.
func (r Reading) damaged() bool {
	s := r.Summary
	return r.Problem || s != nil && (s.Undecoded > 0 || s.OtherPartitions > 0 ||
		slices.ContainsFunc(s.Partitions, func(c wire.Coverage) bool { return c.Error != "" || c.Hidden != nil || len(c.Gaps) > 0 }))
}
