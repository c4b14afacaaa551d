package report

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

var india = time.FixedZone("IST", 5*3600+1800)

func holding(oldest, newest int64) func(*wire.Summary) {
	return func(s *wire.Summary) { s.InRange, s.Oldest, s.Newest = 0, record.At(oldest), record.At(newest) }
}

func secondTopic(s *wire.Summary) {
	s.Partitions = append(s.Partitions, part(0, 0))
	s.Partitions[1].Topic = "refunds"
}

func TestHeadlineSaysHowASearchEnded(t *testing.T) {
	const (
		empty = "No records in this range."
		when  = "2026-03-10 19:44:05.123 +05:30"
		stamp = 1773152045123
		short = "Not everything could be searched: 1,204 records read. "
	)
	for s, want := range map[*wire.Summary]string{
		summary(hits(1, 0)): "1 hit in 1,204 records.",
		summary():           "No matches in 1,204 records.",
		summary(tail):       "No matches in 1,204 records, unless one arrived very late: 1,500 offsets after the range were not read.",

		summary(emptyRange):                         empty,
		summary(emptyRange, tail):                   "No records in this range, unless one arrived very late: 1,500 offsets after the range were not read.",
		summary(holding(stamp, stamp), secondTopic): empty + " These topics hold records from " + when + " to " + when + ".",
		summary(holding(stamp, -1)):                 empty + " This topic holds records from " + when + " on.",
		summary(holding(-1, stamp*1000)):            empty + " This topic holds records up to timestamp 1773152045123000.",

		summary(stop(wire.StopScanCap, 1)):          "Stopped at the scan cap: 1,204 records read, up to 1 left.",
		summary(stop(wire.StopLimit, 2000)):         "Stopped at the hit limit: 1,204 records read, up to 2,000 left.",
		summary(stop(wire.StopCancelled, 5)):        "Cancelled: 1,204 records read, up to 5 left.",
		summary(stop(wire.StopPage, 5)):             "Paused after a full page: 1,204 records read, up to 5 left.",
		summary(stop(wire.StopTimeout, 5), offline): "Stopped at the time limit: 1,204 records read, an unknown number left. 1 partition could not be read in full.",
		{Stop: wire.StopCancelled}:                  "Cancelled: 0 records read, an unknown number left.",

		summary(denied):                 short + "1 topic could not be read.",
		summary(gap, hidden, undecoded): short + "10 offsets were passed over, 1 offset was hidden by an open transaction and 3 records could not be decoded.",
	} {
		assert.Equal(t, want, Headline(s, false, india))
	}
}

func TestHeadlineAfterACursorSpeaksForTheWholeSearch(t *testing.T) {
	for s, want := range map[*wire.Summary]string{
		summary(hits(3, 100)): "3 more hits: 103 hits in all.",
		summary(hits(0, 100)): "No more hits: 100 hits in all.",
		summary(hits(3, 0)):   "3 hits in all.",
		summary():             "No matches in 1,204 more records, nor in any read before.",
	} {
		assert.Equal(t, want, Headline(s, true, india))
	}
}

func TestHonestAPartialSearchNeverSaysThatThereIsNothing(t *testing.T) {
	for _, change := range []func(*wire.Summary){offline, denied, gap, hidden, undecoded, stop(wire.StopByteCap, 1), stop("a-later-kind", 1)} {
		for _, s := range []*wire.Summary{summary(change), summary(change, emptyRange)} {
			assert.NotRegexp(t, `\bno (more|match|hit|record)`, strings.ToLower(Headline(s, false, india)+" "+Headline(s, true, india)))
		}
	}
}
