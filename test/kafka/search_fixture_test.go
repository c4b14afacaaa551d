package kafka_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

// march10 is a time of day, such as "10:05", on a day long past.
func march10(clock string) string { return "2024-03-10T" + clock + ":00Z" }

// stampedAt is a record with a timestamp on that day.
func stampedAt(t *testing.T, clock string, partition int32, value string) *kgo.Record {
	t.Helper()
	at, err := time.Parse(time.RFC3339, march10(clock))
	require.NoError(t, err)
	return &kgo.Record{Partition: partition, Timestamp: at, Value: []byte(value)}
}

// numberedRecords are records whose values are format applied to 0, 1 and so on.
func numberedRecords(format string, count int) []*kgo.Record {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = kgo.StringRecord(fmt.Sprintf(format, i))
	}
	return records
}

// inBothOrders runs a subtest for each order.
func inBothOrders(t *testing.T, test func(t *testing.T, order string)) {
	for _, order := range []string{"oldest", "newest"} {
		t.Run(order, func(t *testing.T) { test(t, order) })
	}
}

// asRead puts what is listed oldest first into the given order.
func asRead(order string, oldestFirst ...string) []string {
	read := slices.Clone(oldestFirst)
	if order == "newest" {
		slices.Reverse(read)
	}
	return read
}

// assertAllRead checks for a search that reached its end with exactly these values.
func assertAllRead(t *testing.T, r result, values ...string) {
	t.Helper()
	assert.Equal(t, values, r.values())
	assert.Equal(t, wire.StopEnd, r.summary.Stop)
	assert.True(t, r.summary.Complete, "%+v", r.summary)
	assert.Empty(t, r.summary.Cursor)
	if len(values) > 0 {
		assert.Equal(t, exitFound, r.status)
	} else {
		assert.Equal(t, exitNotThere, r.status)
	}
}

// followCursor repeats a search with each cursor that it gives, and returns every page.
func (k kafka) followCursor(t *testing.T, args ...string) []result {
	t.Helper()
	pages := []result{k.search(t, args...)}
	for cursor := pages[0].summary.Cursor; cursor != ""; cursor = pages[len(pages)-1].summary.Cursor {
		page := k.search(t, slices.Concat(args, []string{"--cursor", cursor})...)
		require.NotEqual(t, cursor, page.summary.Cursor, "page %d did not advance", len(pages)+1)
		require.Less(t, len(pages), 200, "the pages do not end")
		pages = append(pages, page)
	}
	return pages
}

// joinPages is the last page, with the hits of them all.
func joinPages(pages ...result) result {
	all := result{summary: pages[len(pages)-1].summary}
	for _, page := range pages {
		all.hits = append(all.hits, page.hits...)
	}
	return all
}

// leaveOpen writes records in a transaction, and leaves it to the caller to end.
func (k kafka) leaveOpen(t *testing.T, topic string, records ...*kgo.Record) *kgo.Client {
	t.Helper()
	client := k.client(t, kgo.DefaultProduceTopic(topic), kgo.TransactionalID(rand.Text()), kgo.TransactionTimeout(10*time.Minute))
	require.NoError(t, client.BeginTransaction())
	kafkatest.Produce(t, client, records...)
	return client
}

// inTransaction writes records to partition 0 in a transaction, and ends it.
func (k kafka) inTransaction(t *testing.T, topic string, end kgo.TransactionEndTry, records ...*kgo.Record) {
	t.Helper()
	require.NoError(t, k.leaveOpen(t, topic, records...).EndTransaction(t.Context(), end))
	k.awaitStableOffset(t, topic, records[len(records)-1].Offset+2)
}

// awaitStableOffset waits for partition 0, since a transaction's marker is written after its end is acknowledged.
func (k kafka) awaitStableOffset(t *testing.T, topic string, offset int64) {
	t.Helper()
	admin := k.admin(t)
	eventually(t, func(c *assert.CollectT) {
		stable, err := admin.ListCommittedOffsets(t.Context(), topic)
		require.NoError(c, err)
		assert.Equal(c, offset, stable[topic][0].Offset)
	})
}

func (k kafka) deleteRecordsBefore(t *testing.T, topic string, partition int32, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, partition, offset, -1)
	deleted, err := k.admin(t).DeleteRecords(t.Context(), offsets)
	require.NoError(t, err)
	require.NoError(t, deleted.Error())
}

// dropTopic deletes a topic and waits until it is no longer listed.
func (k kafka) dropTopic(t *testing.T, topic string) {
	t.Helper()
	client := k.client(t)
	_, err := kadm.NewClient(client).DeleteTopic(t.Context(), topic)
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) {
		all, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client)
		require.NoError(c, err)
		assert.False(c, slices.ContainsFunc(all.Topics, func(listed kmsg.MetadataResponseTopic) bool { return *listed.Topic == topic }))
	})
}

// makeAgain replaces a topic by an empty one of the same name.
func (k kafka) makeAgain(t *testing.T, topic string, partitions int) {
	t.Helper()
	k.dropTopic(t, topic)
	require.NoError(t, kafkatest.CreateTopic(t.Context(), k.Addrs(), topic, partitions, nil))
}

// storedBatches is what one fetch of up to 1 MiB brings from the start of
// partition 0 on the shared node. It shows that a log has the shape that a test is about.
func storedBatches(t require.TestingT, client *kgo.Client, topic string) (batches []kmsg.RecordBatch) {
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.PartitionMaxBytes = 1 << 20
	request := kmsg.NewPtrFetchRequest()
	topics, err := kadm.NewClient(client).ListTopics(client.Context(), topic)
	require.NoError(t, err)
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, TopicID: topics[topic].ID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(client.Context(), client.SeedBrokers()[0])
	require.NoError(t, err)
	require.Len(t, response.Topics, 1)
	for data := response.Topics[0].Partitions[0].RecordBatches; ; {
		var batch kmsg.RecordBatch
		if batch.ReadFrom(data) != nil { // the end, or a batch that was cut
			return batches
		}
		const offsetAndLength = 12
		batches, data = append(batches, batch), data[offsetAndLength+batch.Length:]
	}
}

// cleanedLog makes a topic and waits for Kafka to compact it to:
//
//	0    kept-0
//	1-3  a batch that has lost its tail, and holds only kept-1
//	4    an empty batch
//	5-7  kept-5 to kept-7
//	8    nothing: an aborted record was there, at the end of the segment
//	9    a marker, in the next segment
func cleanedLog(t *testing.T) string {
	t.Helper()
	topic := single.topic(t, 1, "cleanup.policy=compact", "min.cleanable.dirty.ratio=0.01", "segment.ms=3600000")
	earlier := time.Now().Add(-3 * time.Hour)
	keyed := func(key, value string) *kgo.Record {
		return &kgo.Record{Key: []byte(key), Value: []byte(value), Timestamp: earlier}
	}
	// The cleaner keeps a producer's last batch, even when it has emptied it.
	first := single.client(t, kgo.DefaultProduceTopic(topic), kgo.ManualFlushing())
	flushTogether(t, first, keyed("a", "kept-0"))
	flushTogether(t, first, keyed("b", "kept-1"), keyed("c", "gone"), keyed("d", "gone"))
	flushTogether(t, first, keyed("e", "gone"))
	single.produce(t, topic, keyed("c", "kept-5"), keyed("d", "kept-6"), keyed("e", "kept-7"))
	// The marker is stamped now, so it starts a new segment and frees the rest for cleaning.
	single.inTransaction(t, topic, kgo.TryAbort, keyed("f", "gone"))

	eventually(t, func(c *assert.CollectT) {
		counts := map[int64]int32{}
		for _, batch := range storedBatches(c, first, topic) {
			counts[batch.FirstOffset] = batch.NumRecords
		}
		assert.Subset(c, counts, map[int64]int32{0: 1, 1: 1, 4: 0})
		assert.NotContains(c, counts, int64(8))
	})
	return topic
}

// flushTogether writes records through a client with kgo.ManualFlushing. Once
// the client knows the topic, that makes batches as full as they can be.
func flushTogether(t *testing.T, client *kgo.Client, records ...*kgo.Record) {
	t.Helper()
	written := kgo.AbortingFirstErrPromise(client)
	for _, record := range records {
		client.Produce(t.Context(), record, written.Promise())
	}
	require.NoError(t, client.Flush(t.Context()))
	require.NoError(t, written.Err())
}
