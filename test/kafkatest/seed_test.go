package kafkatest_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/test/kafkatest"
)

func TestSeedsTheInProcessCluster(t *testing.T) {
	addrs := kafkatest.Fake(t).ListenAddrs()
	t.Run("a name with / and «odd» characters", func(t *testing.T) {
		first, second := seed(t, addrs), seed(t, addrs)
		assert.NotEqual(t, first, second)
		assert.Regexp(t, `^testseedstheinprocesscluster-[a-z0-9-]+$`, first)
	})
}

// seed writes one record to the last partition of a new topic and reads it back.
func seed(t *testing.T, addrs []string) (topic string) {
	t.Helper()
	topic = kafkatest.Topic(t, addrs, 3, map[string]string{"retention.bytes": "12345678"})
	client := kafkatest.Client(t, addrs)
	kafkatest.Produce(t, client, &kgo.Record{Topic: topic, Partition: 2, Value: []byte("order-1")})
	requireSeeded(t, addrs, topic)

	described, err := kadm.NewClient(client).DescribeTopicConfigs(t.Context(), topic)
	require.NoError(t, err)
	configs := map[string]string{}
	for _, config := range described[0].Configs {
		configs[config.Key] = config.MaybeValue()
	}
	require.Equal(t, "12345678", configs["retention.bytes"])
	return topic
}

func requireSeeded(t *testing.T, addrs []string, topic string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetches := kafkatest.Client(t, addrs, kgo.ConsumeTopics(topic)).PollFetches(ctx)
	require.NoError(t, fetches.Err())
	records := fetches.Records()
	require.Len(t, records, 1)
	require.Equal(t, "order-1", string(records[0].Value))
	require.EqualValues(t, 2, records[0].Partition)
}
