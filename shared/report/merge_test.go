package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kafseek/shared/wire"
)

func TestMergeReadsAsOneSearch(t *testing.T) {
	earlier := summary(stop(wire.StopLimit, 9), undecoded)
	earlier.Totals, earlier.Cursor = wire.Totals{Hits: 100, Scanned: 20, InRange: 10, FetchedBytes: 300, ElapsedMs: 40, Skipped: 50}, "next"
	later := summary(hits(0, 100), undecoded)
	later.Totals = wire.Totals{Hits: 1, Scanned: 2, InRange: 1, FetchedBytes: 3, ElapsedMs: 4, Skipped: 5}
	untouched := *later

	want := summary(undecoded)
	want.Totals = wire.Totals{Hits: 101, Scanned: 22, InRange: 11, FetchedBytes: 303, ElapsedMs: 44, Skipped: 55}
	assert.Equal(t, want, Merge(earlier, later))
	assert.Equal(t, untouched, *later)
}

func TestMergeKeepsAnEmptyLastPageFromLookingLikeAnEmptyRange(t *testing.T) {
	assert.Equal(t, NoHits, Judge(Merge(summary(stop(wire.StopScanCap, 1)), summary(emptyRange)), false))
}

func TestMergeWithNothingGivesTheOther(t *testing.T) {
	s := summary()
	assert.Same(t, s, Merge(nil, s))
	assert.Same(t, s, Merge(s, nil))
}
