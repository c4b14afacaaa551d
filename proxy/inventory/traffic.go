package inventory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// barWidths has the width of a bar for each number of hours that can be asked for.
var barWidths = map[int]time.Duration{1: 2 * time.Minute, 6: 10 * time.Minute, 24: 30 * time.Minute, 168: 4 * time.Hour}

// chart draws a topic's traffic. Bars end at round times, so the offsets found
// for one sample serve the next, and only the newest edge is asked about again.
type chart struct {
	hours int
	found map[edge]int64
}

// edge is a time in a partition.
type edge struct {
	*track
	at record.Instant
}

func newChart(hours int) (*chart, error) {
	if hours = cmp.Or(hours, 6); barWidths[hours] == 0 {
		return nil, wire.Errorf(wire.BadRequest, "traffic can be shown for 1, 6, 24 or 168 hours, not %d", hours)
	}
	return &chart{hours: hours}, nil
}

func (c *chart) draw(ctx context.Context, sr *sampler, s *sample) *wire.Traffic {
	partitions := s.topics[0].partitions
	width := record.Instant(barWidths[c.hours].Milliseconds())
	from := (s.instant() - record.Instant(c.hours)*3_600_000) / width * width
	traffic, found := &wire.Traffic{Hours: c.hours}, map[edge]int64{}
	// reached is each partition's first offset at or after the latest edge, or nil once that is unknown.
	reached := map[*partition]*int64{}
	for _, p := range partitions {
		reached[p] = p.start
	}
	advance := func(to record.Instant) *int64 {
		c.advance(ctx, sr, partitions, reached, to, to > s.instant(), found)
		return sum(partitions, func(p *partition) *int64 { return reached[p] })
	}
	for before := advance(from); from <= s.instant(); from += width {
		bar, after := wire.Bar{From: from, To: from + width}, advance(from+width)
		if after != nil {
			bar.Offsets = new(*after - *before)
		}
		bar.Trimmed = slices.ContainsFunc(partitions, func(p *partition) bool {
			return p.answered() && *p.start > 0 && (!p.filled() || p.oldest.time == nil || from < *p.oldest.time)
		})
		traffic.Bars, before = append(traffic.Bars, bar), after
	}
	c.found = found
	return traffic
}

// advance moves reached on to a time, asking only where it is not already known.
func (c *chart) advance(ctx context.Context, sr *sampler, partitions []*partition, reached map[*partition]*int64, to record.Instant, last bool, found map[edge]int64) {
	var unknown []*partition
	move := func(p *partition, offset int64) {
		found[edge{p.track, to}], reached[p] = offset, new(min(max(offset, *reached[p]), *p.end))
	}
	for _, p := range partitions {
		offset, known := c.found[edge{p.track, to}]
		switch {
		case reached[p] == nil, *reached[p] == *p.end, p.oldest.time != nil && to <= *p.oldest.time && !last:
		case last, p.newest.time != nil && to > *p.newest.time:
			reached[p] = p.end
		case known:
			move(p, offset)
		default:
			unknown = append(unknown, p)
		}
	}
	answers := sr.lookUp(ctx, unknown, int64(to))
	for _, p := range unknown {
		switch answer := answers[p.id]; {
		case answer.Err != nil:
			reached[p] = nil
		case answer.Offset < 0:
			reached[p] = p.end
		default:
			move(p, answer.Offset)
		}
	}
}
