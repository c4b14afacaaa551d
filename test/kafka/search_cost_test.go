package kafka_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

const bulkyRecords = 125_000

// bulkyTopic holds 500 MB in 12 partitions and batches of 64 KiB. Keys count the records in time order.
func bulkyTopic(t *testing.T) string {
	t.Helper()
	const partitions, perFlush = 12, 12 * 16 * 25
	topic := single.topic(t, partitions)
	client := single.client(t, kgo.DefaultProduceTopic(topic), kgo.ManualFlushing(),
		kgo.ProducerBatchMaxBytes(64<<10), kgo.ProducerBatchCompression(kgo.NoCompression()))
	start, value := time.Now().Add(-10*time.Minute), []byte(strings.Repeat("x", 4000))
	var records []*kgo.Record
	for i := range bulkyRecords {
		records = append(records, &kgo.Record{
			Partition: int32(i % partitions), Timestamp: start.Add(time.Duration(i) * time.Millisecond), Key: fmt.Append(nil, i), Value: value,
		})
		if len(records) == perFlush || i == bulkyRecords-1 {
			flushTogether(t, client, records...)
			records = nil
		}
	}
	stored := storedBatches(t, client, topic)
	require.InDelta(t, 64<<10, stored[len(stored)-1].Length, 2<<10)
	return topic
}

func TestASearchThatNeedsLittleFetchesLittle(t *testing.T) {
	inParallel(t)
	topic := bulkyTopic(t)

	inBothOrders(t, func(t *testing.T, order string) {
		counting := single.relay(t, nil)
		r := counting.search(t, topic, "--order", order, "--limit", "10")
		require.Len(t, r.hits, 10)
		for i, hit := range r.hits {
			if order == "newest" {
				i = bulkyRecords - 1 - i
			}
			assert.Equal(t, fmt.Sprint(i), hit.Key.Text)
		}
		t.Logf("fetchedBytes %d, on the wire %d", r.summary.FetchedBytes, counting.received.Load())
		assert.Less(t, r.summary.FetchedBytes, int64(4<<20))
		assert.Less(t, counting.received.Load(), int64(4<<20))
		assert.GreaterOrEqual(t, counting.received.Load(), r.summary.FetchedBytes)
	})

	t.Run("a client that stops reading holds neither a fetch nor a slot", func(t *testing.T) {
		counting, small := single.relay(t, nil), single.topic(t, 1)
		p := serve(t, "--brokers", counting.brokers(), "--max-searches", "1")
		stalled := p.dial(t)
		id := stalled.send(t, wire.Request{Type: wire.AskSearch, Search: &wire.Search{Topics: []string{topic}, Caps: wire.Caps{Limit: 10_000}}})
		eventually(t, func(c *assert.CollectT) { assert.Greater(c, counting.received.Load(), int64(512<<10)) })

		assert.True(t, p.dial(t).search(t, wire.Search{Topics: []string{small}}).summary.Complete)
		assert.Equal(t, wire.SayPaused, stalled.answer(t, id).Type)
		assert.Less(t, counting.received.Load(), int64(16<<20), "all 10,000 hits would be 40 MB")
	})

	t.Run("a search that needs everything reads it once", func(t *testing.T) {
		inBothOrders(t, func(t *testing.T, order string) {
			r := single.search(t, topic, "absent", "--order", order, "--timeout", patience.String())
			assertAllRead(t, r)
			assert.EqualValues(t, bulkyRecords, r.summary.Scanned)
			assert.InEpsilon(t, 500_000_000, r.summary.FetchedBytes, 0.15)
		})
	})
	single.dropTopic(t, topic)
}
