package kafka_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/record"
	"kafseek/shared/wire"
)

func TestGetGivesTheRecordThatSearchFound(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 2)
	records := numberedRecords(`{"parcel":%d}`, 20)
	for i, r := range records {
		r.Partition, r.Key, r.Headers = 1, fmt.Append(nil, "key-", i), []kgo.RecordHeader{{Key: "trace", Value: []byte("t-77")}}
	}
	single.produce(t, topic, records...)
	found := single.search(t, topic, "key=key-13").hits
	require.Len(t, found, 1)

	out := single.run(t, "get", topic, "1", "13", "--json")
	assert.Equal(t, exitFound, out.status)
	assert.Equal(t, found[0], parseLine[record.Hit](t, "hit", out.stdout))
	sent := single.serve(t).dial(t).get(t, wire.Get{Topic: topic, Partition: 1, Offset: 13, TopicID: found[0].TopicID})
	assert.Equal(t, &found[0], sent.Record)
	text := single.run(t, "get", topic, "1", "13").stdout
	for _, part := range []string{topic + "/1@13", "key-13", "t-77", `{"parcel":13}`} {
		assert.Contains(t, text, part)
	}
	assert.Equal(t, exitError, single.run(t, "get", topic, "2", "13").status)
}

func TestGetRawPrintsTheBytesAndNothingElse(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	values := [][]byte{[]byte("parcel"), []byte("two\r\nlines\n"), []byte("\x1b[31mred"), {0xff, 0, 0xfe}, {}, nil}
	for offset, value := range values {
		single.produce(t, topic, kgo.SliceRecord(value))
		out := single.run(t, "get", topic, "0", fmt.Sprint(offset), "--raw")
		assert.Equal(t, exitFound, out.status)
		assert.Equal(t, string(value), out.stdout)
		assert.Equal(t, value == nil, out.stderr != "", "only a null is remarked on: %q", out.stderr)
	}
}

func TestGetSaysWhyAnOffsetIsEmptyAndShowsNoNeighbour(t *testing.T) {
	inParallel(t)
	cleaned, trimmed := cleanedLog(t), single.topic(t, 1)
	single.produce(t, trimmed, numberedRecords("parcel-%d", 5)...)
	single.deleteRecordsBefore(t, trimmed, 0, 3)
	s := single.serve(t).dial(t)

	for _, c := range []struct {
		topic  string
		offset int64
		want   wire.Absence
	}{
		{trimmed, 0, wire.Deleted},
		{trimmed, 2, wire.Deleted}, // still on disk, in a batch that is partly kept
		{trimmed, 5, wire.NotWritten},
		{trimmed, 1 << 62, wire.NotWritten},
		{cleaned, 2, wire.Compacted},
		{cleaned, 3, wire.Compacted},
		{cleaned, 4, wire.Compacted},
		{cleaned, 8, wire.Compacted},
		{cleaned, 9, wire.Marker},
	} {
		out := single.run(t, "get", c.topic, "0", fmt.Sprint(c.offset), "--json")
		missing := parseLine[wire.Missing](t, "missing", out.stdout)
		assert.Equal(t, c.want, missing.Reason, c)
		assert.Equal(t, exitNotThere, out.status, c)
		assert.Equal(t, &missing, s.get(t, wire.Get{Topic: c.topic, Offset: c.offset}).Missing, c)
		assert.Equal(t, outcome{stderr: missing.Message + "\n", status: exitNotThere}, single.run(t, "get", c.topic, "0", fmt.Sprint(c.offset), "--raw"))
	}
	assert.Equal(t, "parcel-3", single.run(t, "get", trimmed, "0", "3", "--raw").stdout)
	assert.Equal(t, "kept-1", single.run(t, "get", cleaned, "0", "1", "--raw").stdout)
}

func TestGetLabelsAbortedAndPendingRecords(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	single.inTransaction(t, topic, kgo.TryAbort, kgo.StringRecord("aborted"))
	single.inTransaction(t, topic, kgo.TryCommit, kgo.StringRecord("committed"))
	single.leaveOpen(t, topic, kgo.StringRecord("pending"))

	for offset, want := range map[string]string{"0": "aborted", "2": "committed", "4": "pending"} {
		hit := parseLine[record.Hit](t, "hit", single.run(t, "get", topic, "0", offset, "--json").stdout)
		assert.Equal(t, want, hit.Value.Text)
		assert.Equal(t, want == "aborted", hit.Aborted, want)
		assert.Equal(t, want == "pending", hit.Pending, want)
	}
}

func TestALinkIntoATopicThatWasMadeAgainOpensNoOtherRecord(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 4)
	single.produce(t, topic, kgo.StringRecord("parcel"))
	s := single.serve(t).dial(t)
	id := s.get(t, wire.Get{Topic: topic}).Record.TopicID
	require.NotEmpty(t, id)

	single.makeAgain(t, topic, 2)
	single.produce(t, topic, kgo.StringRecord("stranger"))
	for _, partition := range []int32{0, 3} {
		reply := s.get(t, wire.Get{Topic: topic, Partition: partition, TopicID: id})
		require.Equal(t, wire.SayMissing, reply.Type)
		assert.Equal(t, wire.Recreated, reply.Missing.Reason)
	}
	assert.Equal(t, "stranger", s.get(t, wire.Get{Topic: topic}).Record.Value.Text, "a link without an id takes the topic as it is")
	now := s.search(t, wire.Search{Topics: []string{topic}})
	assert.Equal(t, []string{"stranger"}, now.values())
	assert.Len(t, now.summary.Partitions, 2)
}
