package kafka_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

func TestOneSeedLeadsToEveryBroker(t *testing.T) {
	k := threeNodes(t)
	topic := k.topic(t, 3)
	k.produce(t, topic, stampedAt(t, "10:01", 2, "first"), stampedAt(t, "10:02", 0, "second"), stampedAt(t, "10:03", 1, "third"))

	for _, seed := range k.Addrs() {
		out := run(t, "search", topic, "--since", "beginning", "--json", "--brokers", seed)
		assertAllRead(t, parseSearch(t, out), "third", "second", "first")
		assert.Equal(t, "first", run(t, "get", topic, "2", "0", "--raw", "--brokers", seed).stdout)
	}
}

func TestABrokerThatIsDownCostsOnlyItsPartition(t *testing.T) {
	k := threeNodesAlone(t)
	admin, topic := k.admin(t), k.topic(t, 3)
	replicated := topic + "-replicated"
	_, err := admin.CreateTopic(t.Context(), 3, 3, nil, replicated)
	require.NoError(t, err)
	for _, name := range []string{topic, replicated} {
		records := numberedRecords("parcel-%d", 3)
		for i, record := range records {
			record.Partition = int32(i)
		}
		kafkatest.Produce(t, k.client(t, kgo.DefaultProduceTopic(name), kgo.UnknownTopicRetries(-1)), records...)
	}
	topics, err := admin.ListTopics(t.Context(), topic)
	require.NoError(t, err)
	s := k.serve(t).dial(t)
	parcels := wire.Search{Topics: []string{topic}, Query: "parcel"}
	require.Len(t, s.search(t, parcels).hits, 3)

	var cursor string
	t.Run("while it is down", func(t *testing.T) {
		k.kill(t, int(topics[topic].Partitions[1].Leader))
		// The proxy has connections to the broker from before; the command starts afresh.
		for _, r := range []result{s.search(t, parcels), k.search(t, topic, "parcel")} {
			assert.ElementsMatch(t, []string{"parcel-0", "parcel-2"}, r.values())
			assert.Equal(t, wire.StopEnd, r.summary.Stop)
			assert.False(t, r.summary.Complete)
			for _, p := range r.summary.Partitions {
				assert.Equal(t, p.Partition == 1, p.Error != "", "partition %d: %s", p.Partition, p.Error)
			}
			cursor = r.summary.Cursor
		}
		assert.Equal(t, exitError, k.run(t, "get", topic, "1", "0").status)

		// Once the cluster has noticed, replicas take over and the lone partition has no leader.
		eventually(t, func(c *assert.CollectT) {
			now, err := admin.ListTopics(t.Context(), topic)
			require.NoError(c, err)
			assert.EqualValues(c, -1, now[topic].Partitions[1].Leader)
		})
		failedOver := s.search(t, wire.Search{Topics: []string{replicated}})
		assert.ElementsMatch(t, []string{"parcel-0", "parcel-1", "parcel-2"}, failedOver.values())
		assert.True(t, failedOver.summary.Complete)
		lost := k.run(t, "search", topic, "parcel-1")
		assert.Equal(t, exitUnsure, lost.status)
		assert.Contains(t, lost.stdout, "Could not read "+topic+"/1")
		assert.Contains(t, s.ask(t, wire.Request{Type: wire.AskTopicNames}).TopicNames, wire.TopicName{Name: topic, Partitions: 3})
	})

	eventually(t, func(c *assert.CollectT) {
		ends, err := admin.ListEndOffsets(t.Context(), topic)
		require.NoError(c, err)
		assert.NoError(c, ends.Error())
	})
	assertAllRead(t, k.search(t, topic, "parcel", "--cursor", cursor), "parcel-1")
	assert.Len(t, s.search(t, parcels).hits, 3)
}

func TestAQuotaSlowsASearchButLosesNothing(t *testing.T) {
	k := threeNodesAlone(t)
	admin := k.admin(t)
	alterQuota := func(op kadm.AlterClientQuotaOp) {
		altered, err := admin.AlterClientQuotas(context.WithoutCancel(t.Context()), []kadm.AlterClientQuotaEntry{{
			Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: new("kafseek")}}, Ops: []kadm.AlterClientQuotaOp{op},
		}})
		require.NoError(t, err)
		require.NoError(t, altered[0].Err)
	}
	// A broker lets ten seconds' worth through before it throttles. It learns
	// of the quota before the topic, since both come down one log.
	alterQuota(kadm.AlterClientQuotaOp{Key: "consumer_byte_rate", Value: 100_000})
	t.Cleanup(func() { alterQuota(kadm.AlterClientQuotaOp{Key: "consumer_byte_rate", Remove: true}) })
	topic := k.topic(t, 1)
	flushTogether(t, k.client(t, kgo.DefaultProduceTopic(topic), kgo.ManualFlushing(), kgo.ProducerBatchMaxBytes(16<<10),
		kgo.ProducerBatchCompression(kgo.NoCompression())), numberedRecords("parcel-%04d "+strings.Repeat(".", 1000), 1300)...)

	watching := k.relay(t, nil)
	r := watching.search(t, topic, `/parcel-\d\d99/`, "--order", "oldest", "--timeout", patience.String())
	assert.Positive(t, watching.throttled.Load())
	assert.Len(t, r.hits, 13)
	assert.EqualValues(t, 1300, r.summary.Scanned)
	assert.True(t, r.summary.Complete)
}
