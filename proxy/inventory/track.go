package inventory

import (
	"slices"
	"time"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// rateSpan is about how far back rates look.
const rateSpan = 30 * time.Second

// track is all that is remembered of a partition between samples.
type track struct {
	marks          []mark
	oldest, newest stamp
}

// stamp is a time that was looked up when the log started, or ended, at offset.
type stamp struct {
	valid  bool
	offset int64
	time   *record.Instant
}

// mark is one sample of a partition.
type mark struct {
	at               time.Time
	start, end, size *int64
}

// observe adds a mark and gives the rates of writing.
func (t *track) observe(m mark) (flow wire.Flow) {
	if m.end == nil {
		return flow
	}
	if n := len(t.marks); n > 0 && *m.end < *t.marks[n-1].end { // the log was cut
		t.marks = nil
	}
	for len(t.marks) > 1 && m.at.Sub(t.marks[0].at) > rateSpan {
		t.marks = slices.Delete(t.marks, 0, 1)
	}
	t.marks = append(t.marks, m)
	seconds := m.at.Sub(t.marks[0].at).Seconds()
	if seconds <= 0 {
		return flow
	}
	flow.WriteRate = new(float64(*m.end-*t.marks[0].end) / seconds)
	bytes := 0.0
	for i, later := range t.marks[1:] {
		if t.marks[i].size == nil || later.size == nil {
			return flow
		}
		bytes += written(t.marks[i], later)
	}
	flow.ByteRate = new(bytes / seconds)
	return flow
}

// written is the bytes appended between two marks. Where deletion or compaction
// hides the growth, it is the new offsets at the log's mean size for one.
func written(earlier, later mark) float64 {
	grown := *later.size - *earlier.size
	if grown >= 0 && *later.start == *earlier.start {
		return float64(grown)
	}
	return float64(*later.end-*earlier.end) * float64(*later.size) / float64(max(*later.end-*later.start, 1))
}
