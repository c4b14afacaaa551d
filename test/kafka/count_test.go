package kafka_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

// countOf runs kafseek count --json, whose numbers must add up.
func (k kafka) countOf(t *testing.T, topic string, args ...string) wire.Counted {
	t.Helper()
	out := k.run(t, slices.Concat([]string{"count", topic, "--json"}, args)...)
	require.NotEqual(t, exitError, out.status, out.stderr)
	c := parseJSON[wire.Counted](t, out.stdout)
	assert.Equal(t, c.EndOffsetSum, c.Records+c.Deleted+c.Compacted+c.Markers+c.Aborted+c.Pending+c.Outside+c.Unread)
	assert.Equal(t, c.Complete, out.status == exitFound)
	return c
}

// committedRecords is how many a read-committed consumer gets from partition 0.
// The last offset that it may read must hold a record or a marker.
func committedRecords(t *testing.T, topic string) (records int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stable, err := single.admin(t).ListCommittedOffsets(ctx, topic)
	require.NoError(t, err)
	client := single.client(t, kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	for next := int64(0); next < stable[topic][0].Offset; {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if next = r.Offset + 1; !r.Attrs.IsControl() {
				records++
			}
		}
	}
	return records
}

// assertCount counts in one go, by headers, and two records at a time.
func assertCount(t *testing.T, topic string, want wire.Counted) {
	t.Helper()
	assert.Equal(t, committedRecords(t, topic), want.Records)
	want.Topic, want.Complete, want.OffsetSpan = topic, true, want.EndOffsetSum-want.Deleted
	if want.Tombstones == nil {
		want.Tombstones = new(int64(0))
	}
	paged := single.countOf(t, topic, "--scan-cap", "2")
	for paged.Cursor != "" {
		assert.False(t, paged.Complete)
		paged = single.countOf(t, topic, "--scan-cap", "2", "--cursor", paged.Cursor)
	}
	whole, quick := single.countOf(t, topic), single.countOf(t, topic, "--headers-only")
	paged.Scan, whole.Scan, quick.Scan = nil, nil, nil
	assert.Equal(t, want, whole)
	assert.Equal(t, want, paged)
	want.Tombstones = nil
	assert.Equal(t, want, quick)
}

func TestACountLeavesOutWhatRetentionRemoved(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1, "retention.ms=3600000", "segment.ms=60000")
	old := numberedRecords("old-%d", 13)
	for _, r := range old {
		r.Timestamp = time.Now().Add(-2 * time.Hour)
	}
	single.produce(t, topic, old...)
	single.produce(t, topic, numberedRecords("new-%d", 10)...)
	admin := single.admin(t)
	eventually(t, func(c *assert.CollectT) {
		starts, err := admin.ListStartOffsets(t.Context(), topic)
		require.NoError(c, err)
		assert.EqualValues(c, 13, starts[topic][0].Offset)
	})
	assertCount(t, topic, wire.Counted{EndOffsetSum: 23, Records: 10, Deleted: 13})
	assert.Contains(t, single.run(t, "search", topic, "old", "--since", "3h").stdout, "starts before the oldest kept record")

	single.deleteRecordsBefore(t, topic, 0, 17) // in the middle of a batch
	assertCount(t, topic, wire.Counted{EndOffsetSum: 23, Records: 6, Deleted: 17})
}

func TestACountLeavesOutWhatCompactionRemoved(t *testing.T) {
	inParallel(t)
	assertCount(t, cleanedLog(t), wire.Counted{EndOffsetSum: 10, Records: 5, Compacted: 4, Markers: 1})
}

func TestAKeyWrittenAThousandTimesCountsOnce(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1, "cleanup.policy=compact", "min.cleanable.dirty.ratio=0.01", "segment.ms=3600000")
	records := numberedRecords("level-%d", 1001)
	for i, r := range records {
		r.Key, r.Timestamp = fmt.Append(nil, min(i, 1)), time.Now().Add(-3*time.Hour)
	}
	single.produce(t, topic, records...)
	single.produce(t, topic, &kgo.Record{Key: []byte("2")}) // a tombstone, which starts a new segment
	client := single.client(t)
	eventually(t, func(c *assert.CollectT) {
		stored := int32(0)
		for _, batch := range storedBatches(c, client, topic) {
			stored += batch.NumRecords
		}
		assert.EqualValues(c, 2, stored) // a fetch ends with its segment
	})
	assertCount(t, topic, wire.Counted{EndOffsetSum: 1002, Records: 3, Tombstones: new(int64(1)), Compacted: 999})
}

func TestACountTellsRecordsFromMarkersAbortedAndPending(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	for range 5 {
		single.inTransaction(t, topic, kgo.TryCommit, numberedRecords("pay-%d", 1)...)
	}
	assertCount(t, topic, wire.Counted{EndOffsetSum: 10, Records: 5, Markers: 5})

	single.inTransaction(t, topic, kgo.TryAbort, numberedRecords("pay-%d", 3)...)
	single.leaveOpen(t, topic, numberedRecords("pay-%d", 1)...)
	single.produce(t, topic, numberedRecords("pay-%d", 1)...)
	assertCount(t, topic, wire.Counted{EndOffsetSum: 16, Records: 5, Markers: 6, Aborted: 3, Pending: 2})
}

func TestACountOverATimeRangeTestsEveryRecord(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 2)
	single.produce(t, topic, stampedAt(t, "10:00", 0, "a"), stampedAt(t, "10:10", 0, "b"), stampedAt(t, "10:02", 0, "c"),
		stampedAt(t, "09:00", 0, "d"), stampedAt(t, "10:04", 1, "e"))
	c := single.countOf(t, topic, "--since", march10("10:01"), "--until", march10("10:05"))
	assert.True(t, c.Complete)
	assert.EqualValues(t, 2, c.Records)
	assert.EqualValues(t, 3, c.Outside)
}
