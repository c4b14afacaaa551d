package kafka_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

func TestCommandAndSocketGiveTheSameHits(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	single.produce(t, topic, kgo.StringRecord("parcel-1"), kgo.StringRecord("crate"), kgo.StringRecord("parcel-2"))

	printed := single.search(t, topic, "parcel")
	assert.Equal(t, []string{"parcel-2", "parcel-1"}, printed.values())
	sent := single.serve(t).dial(t).search(t, wire.Search{Topics: []string{topic}, Query: "parcel"})
	assert.Equal(t, printed.hits, sent.hits)
	assert.Equal(t, printed.summary.Partitions, sent.summary.Partitions)
}

func TestSearchExitStatusTellsAbsentFromUnread(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	single.produce(t, topic, numberedRecords("parcel-%d", 5)...)

	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{topic + " parcel-3", exitFound, "1 hit in 5 records"},
		{topic + " parcel --limit 2", exitFound, "--cursor"},
		{topic + " absent", exitNotThere, "No matches in 5 records"},
		{topic + " parcel --since 3h --until 2h", exitNotThere, "No records in this range"},
		{topic + " absent --scan-cap 2", exitUnsure, "2 records read"},
		{topic + "-typo parcel", exitError, "no such topic"},
		{topic + "," + topic + "-typo parcel", exitError, "no such topic"},
		{topic + "-typo* parcel", exitError, "no topic matches"},
		{topic + " parcel --partition 1", exitError, "no partition 1"},
		{topic + " (parcel", exitError, "^"},
		{topic + " parcel --cursor c1.AAAA", exitError, "cursor is damaged"},
	} {
		out := single.run(t, strings.Fields("search "+c.args)...)
		assert.Equal(t, c.status, out.status, c.args)
		if c.status == exitError {
			assert.Empty(t, out.stdout, c.args)
			assert.Contains(t, out.stderr, c.says, c.args)
		} else {
			assert.Contains(t, out.stdout, c.says, c.args)
		}
	}
}

func TestBrokersComeFromTheFlagBeforeTheEnvironment(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	assert.Equal(t, exitError, run(t, "search", topic).status)
	assert.Equal(t, exitNotThere, runWith(t, []string{"KAFKA_BROKERS=" + single.brokers()}, "search", topic).status)

	passedOver := single.relay(t, nil)
	out := runWith(t, []string{"KAFKA_BROKERS=" + passedOver.brokers()}, "search", topic, "--brokers", single.brokers())
	assert.Equal(t, exitNotThere, out.status)
	assert.Zero(t, passedOver.received.Load())
}

func TestNamesAndGlobsMergeTopicsByTime(t *testing.T) {
	inParallel(t)
	stem := single.topic(t, 1)
	for suffix, clock := range map[string]string{".paid": "10:01", ".sent": "10:02", "-audit": "10:03"} {
		require.NoError(t, kafkatest.CreateTopic(t.Context(), single.Addrs(), stem+suffix, 2, nil))
		single.produce(t, stem+suffix, stampedAt(t, clock, 1, "parcel"+suffix))
	}
	for topics, want := range map[string][]string{
		"@.*":             {"parcel.paid", "parcel.sent"},
		"@*":              {"parcel.paid", "parcel.sent", "parcel-audit"},
		"@-audit, @.paid": {"parcel.paid", "parcel-audit"},
		"@.paid,@.?aid":   {"parcel.paid"},
		"@":               nil,
	} {
		inBothOrders(t, func(t *testing.T, order string) {
			r := single.search(t, strings.ReplaceAll(topics, "@", stem), "parcel", "--since", "beginning", "--order", order)
			assertAllRead(t, r, asRead(order, want...)...)
			for _, hit := range r.hits {
				assert.Equal(t, stem+strings.TrimPrefix(hit.Value.Text, "parcel"), hit.Topic)
			}
		})
	}
}

func TestOrderHoldsAcrossPartitions(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 2)
	for clock, partition := range []int32{0, 0, 1, 1, 1} {
		at := "10:0" + string(rune('1'+clock))
		single.produce(t, topic, stampedAt(t, at, partition, at))
	}
	first3 := func(args ...string) []string {
		return single.search(t, append([]string{topic, "--since", "beginning", "--limit", "3"}, args...)...).values()
	}
	for range 5 {
		assert.Equal(t, []string{"10:05", "10:04", "10:03"}, first3())
		assert.Equal(t, []string{"10:01", "10:02", "10:03"}, first3("--order", "oldest"))
	}
	assert.Equal(t, []string{"10:02", "10:01"}, first3("--partition", "0"))
}

func TestTiesBreakOnPartitionAndOffset(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 3)
	for _, partition := range []int32{2, 0, 1} {
		single.produce(t, topic, stampedAt(t, "10:00", partition, "a"), stampedAt(t, "10:00", partition, "b"))
	}
	for range 5 {
		oldest := single.search(t, topic, "--since", "beginning", "--order", "oldest")
		assert.Equal(t, []string{"0@0", "0@1", "1@0", "1@1", "2@0", "2@1"}, oldest.places())
		newest := single.search(t, topic, "--since", "beginning")
		assert.Equal(t, []string{"0@1", "0@0", "1@1", "1@0", "2@1", "2@0"}, newest.places())
	}
}
