package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kafseek/shared/wire"
)

// part is a partition of the topic "orders" with so many offsets left.
func part(partition int32, remaining int64) wire.Coverage {
	return wire.Coverage{Topic: "orders", Partition: partition, From: new(int64(0)), To: new(int64(5000)), Remaining: &remaining}
}

// summary is a complete search of one partition that read 1,204 records and
// found nothing, after the changes.
func summary(changes ...func(*wire.Summary)) *wire.Summary {
	s := &wire.Summary{
		Stop: wire.StopEnd, Complete: true, Isolation: wire.Committed, Caps: wire.DefaultCaps(),
		Totals:     wire.Totals{Scanned: 1204, InRange: 1204},
		Partitions: []wire.Coverage{part(0, 0)},
	}
	for _, change := range changes {
		change(s)
	}
	return s
}

func hits(here, earlier int64) func(*wire.Summary) {
	return func(s *wire.Summary) { s.Hits, s.EarlierHits = here, earlier }
}

func stop(why wire.Stop, remaining int64) func(*wire.Summary) {
	return func(s *wire.Summary) { s.Stop, s.Complete, s.Partitions[0].Remaining = why, false, &remaining }
}

// faulty adds a partition that makes the search incomplete.
func faulty(p wire.Coverage) func(*wire.Summary) {
	return func(s *wire.Summary) { s.Complete, s.Partitions = false, append(s.Partitions, p) }
}

func emptyRange(s *wire.Summary) { s.InRange = 0 }
func undecoded(s *wire.Summary)  { s.Complete, s.Undecoded = false, 3 }
func tail(s *wire.Summary)       { s.Partitions[0].Tail = &wire.Span{From: 5000, To: 6500} }

func gap(s *wire.Summary) {
	s.Complete, s.Partitions[0].Gaps = false, []wire.Gap{{Span: wire.Span{From: 10, To: 20}, Reason: "the batch is damaged"}}
}

func hidden(s *wire.Summary) {
	s.Complete, s.Partitions[0].Hidden = false, &wire.Span{From: 5000, To: 5001}
}

var (
	offline = faulty(wire.Coverage{Topic: "orders", Partition: 3, Error: "it has no leader"})
	denied  = faulty(wire.Coverage{Topic: "secret", Partition: wire.WholeTopic, Error: "not allowed."})
)

func TestJudgeClaimsOnlyWhatWasRead(t *testing.T) {
	assert.Equal(t, Found, Judge(summary(hits(1, 0)), false))
	assert.Equal(t, Found, Judge(summary(hits(0, 1), emptyRange), true))
	assert.Equal(t, NoHits, Judge(summary(), false))
	assert.Equal(t, NoHits, Judge(summary(emptyRange), true))
	assert.Equal(t, NothingToRead, Judge(summary(emptyRange), false))
	assert.Equal(t, Partial, Judge(summary(emptyRange, offline), false))
	assert.Equal(t, Partial, Judge(summary(hits(100, 0), stop(wire.StopLimit, 1)), false))
}
