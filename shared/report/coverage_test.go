package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kafseek/shared/wire"
)

func TestLineGivesTheTotals(t *testing.T) {
	totals := wire.Totals{Hits: 214, Scanned: 3104220, FetchedBytes: 1288490188, ElapsedMs: 2400}
	assert.Equal(t, "214 hits · 3,104,220 records read · 1.2 GiB · 2.4 s", Line(totals))
}

func TestCoverageCountsOnlyWholePartitions(t *testing.T) {
	uncommitted := func(s *wire.Summary) { s.Isolation = wire.Uncommitted }
	for s, want := range map[*wire.Summary]string{
		summary():                        "1 of 1 partition read in full · committed records only",
		summary(uncommitted):             "1 of 1 partition read in full · uncommitted records included",
		summary(offline):                 "1 of 2 partitions read in full · committed records only",
		summary(gap):                     "0 of 1 partition read in full · committed records only",
		summary(hidden):                  "0 of 1 partition read in full · committed records only",
		summary(stop(wire.StopLimit, 1)): "0 of 1 partition read in full · committed records only",
		summary(denied):                  "1 of 1 partition read in full · 1 topic not read · committed records only",
		summary(undecoded):               "1 of 1 partition read in full · 3 records not decoded · committed records only",
	} {
		assert.Equal(t, Line(s.Totals)+" · "+want, Coverage(s))
	}
}
