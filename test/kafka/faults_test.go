package kafka_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

// longLog is how many records fill writes to each partition: several fetches' worth.
const longLog = 1000

// fill writes longLog records of 1 KB to each partition, and lists where they are.
func (k kafka) fill(t *testing.T, topic string, partitions int) (places []string) {
	t.Helper()
	records := numberedRecords("parcel-%04d "+strings.Repeat(".", 1000), partitions*longLog)
	for i, record := range records {
		record.Partition = int32(i % partitions)
		places = append(places, fmt.Sprintf("%d@%d", i%partitions, i/partitions))
	}
	flushTogether(t, k.client(t, kgo.DefaultProduceTopic(topic), kgo.ManualFlushing(), kgo.UnknownTopicRetries(-1),
		kgo.ProducerBatchMaxBytes(16<<10), kgo.ProducerBatchCompression(kgo.NoCompression())), records...)
	return places
}

// midScan reads a whole topic, oldest first. After its third fetch it is held up while fault runs.
func (k kafka) midScan(t *testing.T, topic string, fault func()) result {
	t.Helper()
	var fetches atomic.Int32
	var once sync.Once
	r := k.relay(t, func() {
		if fetches.Add(1) > 3 {
			once.Do(fault)
		}
	}).search(t, topic, "--order", "oldest", "--limit", "10000", "--timeout", patience.String())
	require.Greater(t, fetches.Load(), int32(3), "the search was over before the fault")
	return r
}

func (k kafka) leaderOf(t *testing.T, topic string, partition int32) int32 {
	t.Helper()
	topics, err := k.admin(t).ListTopics(t.Context(), topic)
	require.NoError(t, err)
	return topics[topic].Partitions[partition].Leader
}

func TestASearchRidesOutTheElectionAfterABrokerIsKilled(t *testing.T) {
	k := threeNodesAlone(t)
	admin, topic := k.admin(t), k.topic(t, 1)+"-replicated"
	_, err := admin.CreateTopic(t.Context(), 3, 3, nil, topic)
	require.NoError(t, err)
	places := k.fill(t, topic, 3)
	eventually(t, func(c *assert.CollectT) {
		ends, err := admin.ListEndOffsets(t.Context(), topic)
		require.NoError(c, err)
		ends.Each(func(end kadm.ListedOffset) { assert.EqualValues(c, longLog, end.Offset) })
	})
	victim := int(k.leaderOf(t, topic, 0))

	during := k.midScan(t, topic, func() { k.kill(t, victim) })
	assert.ElementsMatch(t, places, during.places())
	assert.True(t, during.summary.Complete, "%+v", during.summary)
}

func TestASearchFollowsALeaderThatMoves(t *testing.T) {
	k := threeNodesToReassign(t)
	admin, topic := k.admin(t), k.topic(t, 1)
	places := k.fill(t, topic, 1)
	next := (k.leaderOf(t, topic, 0) + 1) % 3
	r := k.midScan(t, topic, func() {
		_, err := admin.AlterPartitionAssignments(t.Context(), kadm.AlterPartitionAssignmentsReq{topic: {0: {next}}})
		assert.NoError(t, err)
		assert.Eventually(t, func() bool { return k.leaderOf(t, topic, 0) == next }, patience, pollEvery)
	})
	assert.Equal(t, places, r.places())
	assert.True(t, r.summary.Complete, "%+v", r.summary)
}

func TestRetentionOvertakingASearchIsNamedToTheOffset(t *testing.T) {
	k := threeNodes(t)
	topic := k.topic(t, 1)
	places := k.fill(t, topic, 1)
	r := k.midScan(t, topic, func() { k.deleteRecordsBefore(t, topic, 0, 900) })
	require.Len(t, r.summary.Partitions[0].Gaps, 1)
	gap := r.summary.Partitions[0].Gaps[0]
	assert.EqualValues(t, 900, gap.To)
	assert.Contains(t, gap.Reason, "deleted after the search began")
	assert.Equal(t, slices.Delete(places, int(gap.From), 900), r.places())
	assert.False(t, r.summary.Complete)
}

func TestATopicThatGoesMidScanIsNamedAndItsSuccessorIsNotRead(t *testing.T) {
	t.Parallel()
	for cause, fault := range map[string]func(*testing.T, kafka, string){
		"no longer exists": func(t *testing.T, k kafka, topic string) { k.dropTopic(t, topic) },
		"deleted and made again": func(t *testing.T, k kafka, topic string) {
			k.makeAgain(t, topic, 1)
			k.produce(t, topic, numberedRecords("newcomer-%d", longLog)...)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			k := threeNodes(t)
			topic := k.topic(t, 1)
			places := k.fill(t, topic, 1)
			r := k.midScan(t, topic, func() { fault(t, k, topic) })
			covered := r.summary.Partitions[0]
			assert.Contains(t, covered.Error, cause)
			assert.Equal(t, places[:longLog-*covered.Remaining], r.places())
			assert.NotContains(t, r.stdout, "newcomer")
			assert.False(t, r.summary.Complete)
		})
	}
}

// silencing is a relay on which one broker accepts connections and never answers.
func (k kafka) silencing(t *testing.T, broker int32) *relay {
	t.Helper()
	r := &relay{behind: k.Addrs()}
	var listeners []net.Listener
	for range r.behind {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		context.AfterFunc(t.Context(), func() { listener.Close() })
		listeners, r.addrs = append(listeners, listener), append(r.addrs, listener.Addr().String())
	}
	for i, listener := range listeners {
		go func() {
			for int32(i) != broker { // for that one, the kernel does the accepting
				client, err := listener.Accept()
				if err != nil {
					return
				}
				go r.carry(t.Context(), client, r.behind[i])
			}
		}()
	}
	return r
}

func TestABrokerThatNeverAnswersCostsOnlyItsPartitionEvenUnderAShortTimeCap(t *testing.T) {
	k := threeNodes(t)
	topic := k.topic(t, 3)
	k.produce(t, topic, stampedAt(t, "10:01", 0, "first"), stampedAt(t, "10:02", 1, "second"), stampedAt(t, "10:03", 2, "third"))

	r := k.silencing(t, k.leaderOf(t, topic, 1)).search(t, topic, "--since", "beginning", "--timeout", "10s")
	assert.Equal(t, []string{"third", "first"}, r.values())
	assert.Equal(t, wire.StopEnd, r.summary.Stop)
	assert.Contains(t, r.summary.Partitions[1].Error, "did not answer")
	assertAllRead(t, k.search(t, topic, "--cursor", r.summary.Cursor), "second")
}
