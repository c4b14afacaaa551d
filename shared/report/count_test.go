package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

func TestACountsSentenceAccountsForEveryOffset(t *testing.T) {
	for want, c := range map[string]wire.Counted{
		"orders holds 22,000,000 records. Its end offsets add up to 35,000,000, but an offset is a position and not a record: 13,000,000 were deleted by retention or on request.": {
			Complete: true, EndOffsetSum: 35e6, Records: 22e6, Deleted: 13e6,
		},
		"orders holds 1 record, including 1 tombstone. Its end offsets add up to 9, but an offset is a position and not a record: 2 were removed by compaction, 1 is a transaction marker, 2 were in aborted transactions and 3 wait for an open transaction.": {
			Complete: true, EndOffsetSum: 9, Records: 1, Tombstones: new(int64(1)), Compacted: 2, Markers: 1, Aborted: 2, Pending: 3,
		},
		"orders holds at least 2 records stamped from 1970-01-01 00:00:01.000 UTC on; 4 offsets have not been read. Its end offsets add up to 9, of which 3 lie outside the time range.": {
			EndOffsetSum: 9, Records: 2, Outside: 3, Unread: 4, Scan: &wire.Summary{Since: record.At(1000)},
		},
		"orders holds at least 2 records; 7 offsets have not been read. Its end offsets add up to 9.":                       {EndOffsetSum: 9, Records: 2, Unread: 7},
		"orders holds at least 2 records. Leaving out 1 partition that could not be read, its end offsets add up to 2 too.": {EndOffsetSum: 2, Records: 2, Missing: 1},
		"orders holds 0 records. Its end offsets add up to 0 too.":                                                          {Complete: true},
		"The records of orders could not be counted.":                                                                       {Missing: 3},
	} {
		c.Topic = "orders"
		assert.Equal(t, want, CountSentence(&c, time.UTC))
		total := int64(0)
		for _, part := range CountParts(&c) {
			total += part.Offsets
		}
		assert.Equal(t, c.EndOffsetSum, total)
	}
}

func TestOnlyNoneAndAllAreRoundedToThem(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.0001: "1%", 0.5: "50%", 0.9999: "99%", 1: "100%"} {
		assert.Equal(t, want, Percent(&share))
	}
}

func TestACountUpToATimeSaysThatEarlierRecordsWereDeleted(t *testing.T) {
	scan := &wire.Summary{Stop: wire.StopEnd, Until: record.At(1000), Partitions: []wire.Coverage{{Topic: "orders", Trimmed: true}}}
	notes := CountNotes(&wire.Counted{Complete: true, Scan: scan, Tombstones: new(int64(0))}, time.UTC)
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0].Text, "earlier records were deleted")
}
