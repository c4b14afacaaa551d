package kafka_test

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"kafseek/shared/wire"
)

func newGroupName() string { return "group-" + rand.Text() }

// groupNow runs kafseek group --json, without a watch unless args give one.
func (k kafka) groupNow(t *testing.T, name string, args ...string) wire.Group {
	t.Helper()
	out := k.run(t, slices.Concat([]string{"group", name, "--json", "--watch", "0"}, args)...)
	require.Zero(t, out.status, out.stderr)
	return parseJSON[wire.Group](t, out.stdout)
}

// commitOutside commits on partition 0 without joining the group.
func (k kafka) commitOutside(t *testing.T, group, topic string, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	admin := k.admin(t)
	eventually(t, func(c *assert.CollectT) { assert.NoError(c, admin.CommitAllOffsets(t.Context(), group, offsets)) })
}

// commitLongAgo is commitOutside with a commit that is dated in the past. Only
// version 1 of the request carries a date, and Kafka 4 has dropped that, so there
// the commit is a new one.
func (k kafka) commitLongAgo(t *testing.T, group, topic string, offset int64, at time.Time) {
	t.Helper()
	k.commitOutside(t, group, topic, offset)
	offered, err := kmsg.NewPtrApiVersionsRequest().RequestWith(t.Context(), k.client(t))
	require.NoError(t, err)
	if !slices.ContainsFunc(offered.ApiKeys, func(key kmsg.ApiVersionsResponseApiKey) bool {
		return key.ApiKey == kmsg.OffsetCommit.Int16() && key.MinVersion <= 1
	}) {
		return
	}
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.OffsetCommit.Int16(), 1)
	dated, err := (&kmsg.OffsetCommitRequest{Group: group, Generation: -1, Topics: []kmsg.OffsetCommitRequestTopic{{
		Topic: topic, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: offset, Timestamp: at.UnixMilli()}},
	}}}).RequestWith(t.Context(), k.client(t, kgo.MaxVersions(versions)))
	require.NoError(t, err)
	require.EqualValues(t, 1, dated.Version)
	require.NoError(t, kerr.ErrorForCode(dated.Topics[0].Partitions[0].ErrorCode))
}

func (k kafka) awaitCommit(t *testing.T, group, topic string, offset int64) {
	t.Helper()
	admin := k.admin(t)
	eventually(t, func(c *assert.CollectT) {
		commits, err := admin.FetchOffsets(t.Context(), group)
		require.NoError(c, err)
		assert.Equal(c, offset, commits[topic][0].At)
	})
}

// runConsumer runs a member of the group, with the client id "worker", that
// calls handle for each record. The function that it returns makes it leave.
func (k kafka) runConsumer(t *testing.T, group string, topics []string, handle func(context.Context, *kgo.Client, *kgo.Record), opts ...kgo.Opt) (leave func()) {
	t.Helper()
	client := k.client(t, append(opts, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topics...), kgo.ClientID("worker"),
		kgo.DisableAutoCommit(), kgo.FetchMaxWait(100*time.Millisecond), kgo.HeartbeatInterval(300*time.Millisecond))...)
	ctx, cancel := context.WithCancel(t.Context())
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			client.PollRecords(ctx, 1).EachRecord(func(r *kgo.Record) { handle(ctx, client, r) })
		}
	})
	leave = func() {
		cancel()
		polling.Wait()
		client.Close()
	}
	t.Cleanup(leave)
	return leave
}

// commitEach is a healthy consumer. A commit that fails shows as one that never comes.
func commitEach(ctx context.Context, client *kgo.Client, r *kgo.Record) {
	for client.CommitRecords(ctx, r) != nil && ctx.Err() == nil {
		time.Sleep(pollEvery)
	}
}

// seekBackToPoison retries a record that says "poison" for ever.
func seekBackToPoison(ctx context.Context, client *kgo.Client, r *kgo.Record) {
	if string(r.Value) != "poison" {
		commitEach(ctx, client, r)
		return
	}
	time.Sleep(pollEvery)
	client.SetOffsets(map[string]map[int32]kgo.EpochOffset{r.Topic: {r.Partition: {Epoch: -1, Offset: r.Offset}}})
}

// joinByHand makes a one-member group with this assignment. The function that
// it returns crashes the member: its heartbeats end, and it does not leave.
func (k kafka) joinByHand(t *testing.T, group, protocol string, assignment []byte, session time.Duration) (crash func()) {
	t.Helper()
	client, join := k.client(t), kmsg.NewPtrJoinGroupRequest()
	join.Group, join.ProtocolType, join.SessionTimeoutMillis, join.RebalanceTimeoutMillis = group, protocol, int32(session.Milliseconds()), int32(patience.Milliseconds())
	join.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: "only", Metadata: new(kmsg.ConsumerMemberMetadata).AppendTo(nil)}}
	beat := kmsg.HeartbeatRequest{Group: group}
	eventually(t, func(c *assert.CollectT) {
		joined, err := join.RequestWith(t.Context(), client)
		require.NoError(c, err)
		join.MemberID, beat.MemberID, beat.Generation = joined.MemberID, joined.MemberID, joined.Generation
		require.NoError(c, kerr.ErrorForCode(joined.ErrorCode))
		if assignment == nil {
			return // it stays in the middle of its rebalance
		}
		synced, err := (&kmsg.SyncGroupRequest{
			Group: group, Generation: joined.Generation, MemberID: joined.MemberID, ProtocolType: &protocol, Protocol: joined.Protocol,
			GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment}},
		}).RequestWith(t.Context(), client)
		require.NoError(c, err)
		require.NoError(c, kerr.ErrorForCode(synced.ErrorCode))
	})
	ctx, crash := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(pollEvery) {
			_, _ = beat.RequestWith(ctx, client) // a lost one shows as a member that has gone
		}
	}()
	return crash
}

// awaitGroup watches a group over a socket until a sample passes the test.
func (s *socket) awaitGroup(t *testing.T, id int64, until func(*wire.Group) bool) *wire.Group {
	t.Helper()
	for deadline := time.Now().Add(patience); ; {
		reply := s.answer(t, id)
		require.Equal(t, wire.SayGroup, reply.Type, "%v", reply.Error)
		if until(reply.Group) {
			return reply.Group
		}
		require.True(t, time.Now().Before(deadline), "%+v", reply.Group)
	}
}
