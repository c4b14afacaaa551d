package kafka_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

// printed runs a command that prints one object, and must succeed.
func printed[T any](t *testing.T, k kafka, args ...string) T {
	t.Helper()
	out := k.run(t, append(args, "--json")...)
	require.Equal(t, exitFound, out.status, out.stderr)
	return parseJSON[T](t, out.stdout)
}

func topicRow(t *testing.T, list wire.TopicList, name string) wire.TopicRow {
	t.Helper()
	i := slices.IndexFunc(list.Topics, func(row wire.TopicRow) bool { return row.Name == name })
	require.GreaterOrEqual(t, i, 0, "%s is not listed", name)
	return list.Topics[i]
}

// placeGroup commits one offset for a group, once the coordinator is ready.
func (k kafka) placeGroup(t *testing.T, group, topic string, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	admin := k.admin(t)
	eventually(t, func(c *assert.CollectT) { assert.NoError(c, admin.CommitAllOffsets(t.Context(), group, offsets)) })
}

func TestATopicIsDescribedAsKafkaHasIt(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 2, "retention.ms=36000000", "segment.ms=86400000", "retention.bytes=1073741824")
	records := numberedRecords("parcel-%d", 200)
	first := time.Now().Add(-9 * time.Hour).Truncate(time.Millisecond)
	for i, r := range records {
		r.Timestamp = first.Add(time.Duration(i) * time.Minute)
	}
	single.produce(t, topic, append(records, &kgo.Record{Partition: 1, Timestamp: first})...)
	single.deleteRecordsBefore(t, topic, 0, 10)
	single.placeGroup(t, topic+"-slow", topic, 20)

	got := printed[wire.Topic](t, single, "topic", topic, "--hours", "24")
	assert.EqualValues(t, 201, *got.EndOffsetSum)
	assert.EqualValues(t, 191, *got.OffsetSpan)
	p := got.Partitions[0]
	assert.Equal(t, wire.Placement{Leader: new(int32(0)), Replicas: []int32{0}, ISR: []int32{0}, Health: wire.Healthy}, p.Placement)
	assert.EqualValues(t, records[10].Timestamp.UnixMilli(), *p.Oldest)
	assert.EqualValues(t, records[199].Timestamp.UnixMilli(), *p.Newest)
	assert.Equal(t, *got.Size, *p.Size+*got.Partitions[1].Size)
	assert.Equal(t, new(int32(0)), got.Evenness.Hot)
	assert.Equal(t, new(0.0), got.ByteRate)
	assert.Contains(t, got.Settings, wire.Setting{Name: "segment.ms", Value: new("86400000"), Source: wire.FromTopic}) // the brokers have it in hours
	assert.Contains(t, got.Settings, wire.Setting{Name: "retention.bytes", Value: new("1073741824"), Source: wire.FromTopic, Inherited: new("-1")})
	assert.Contains(t, got.Settings, wire.Setting{Name: "cleanup.policy", Value: new("delete"), Source: wire.FromDefault})
	assert.Regexp(t, "kept for 10 h.*reach back 9 h.*, but only 8 h.*every 1 s", strings.Join(got.Retention.Text, " "))
	require.Len(t, got.AtRisk, 1)
	assert.InDelta(t, 80*60, *got.AtRisk[0].SecondsLeft, patience.Seconds())
	assert.EqualValues(t, 180, *got.Groups[0].Lag)

	busiest := slices.MaxFunc(got.Traffic.Bars, func(a, b wire.Bar) int { return int(*a.Offsets - *b.Offsets) })
	assert.Len(t, single.search(t, topic, "--since", busiest.From.String(), "--until", busiest.To.String()).hits, int(*busiest.Offsets))
	assert.EqualValues(t, 30, *busiest.Offsets)

	row := topicRow(t, printed[wire.TopicList](t, single, "topics", "--watch", "0"), topic)
	assert.Equal(t, []*int64{got.OffsetSpan, got.Size}, []*int64{row.OffsetSpan, row.Size})
	assert.Equal(t, p.Newest, row.LastWrite)
}
