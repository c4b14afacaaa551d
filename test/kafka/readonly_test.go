package kafka_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

func TestReadingChangesNothingInTheCluster(t *testing.T) {
	inParallel(t)
	k := ownKafka(t, kafkatest.Options{})
	for _, topic := range []string{"orders", "doomed"} {
		require.NoError(t, kafkatest.CreateTopic(t.Context(), k.Addrs(), topic, 2, nil))
		k.produce(t, topic, numberedRecords("parcel-%d", 1200)...)
	}
	s := k.serve(t).dial(t)
	cursor := s.search(t, wire.Search{Topics: []string{"doomed"}}).summary.Cursor
	k.dropTopic(t, "doomed")

	readEveryWay := func(t *testing.T) {
		readByCommand(t, k)
		readBySocket(t, s)
		assert.Equal(t, exitUnsure, k.search(t, "doomed", "--cursor", cursor).status)
		assert.False(t, s.search(t, wire.Search{Topics: []string{"doomed"}, Cursor: cursor}).summary.Complete)
	}

	t.Run("that has never had a group", func(t *testing.T) {
		want := []string{"log orders/0 from 0 to 1200", "log orders/1 from 0 to 0"}
		require.ElementsMatch(t, want, clusterContents(t, k))
		readEveryWay(t)
		assert.ElementsMatch(t, want, clusterContents(t, k))
	})

	t.Run("that has a group and a commit", func(t *testing.T) {
		var offsets kadm.Offsets
		offsets.AddOffset("orders", 0, 7, -1)
		admin := k.admin(t)
		eventually(t, func(c *assert.CollectT) {
			assert.NoError(c, admin.CommitAllOffsets(t.Context(), "billing", offsets))
			ends, err := admin.ListEndOffsets(t.Context(), "__consumer_offsets")
			require.NoError(c, err)
			assert.NoError(c, ends.Error())
		})
		before := clusterContents(t, k)
		require.Contains(t, before, "commit billing orders/0 at 7")
		readEveryWay(t)
		assert.Equal(t, exitFound, k.search(t, "__consumer_offsets").status)
		assert.ElementsMatch(t, before, clusterContents(t, k))
	})
}

func readByCommand(t *testing.T, k kafka) {
	t.Helper()
	for args, status := range map[string]int{
		"search orders":                                  exitFound,
		"search orders parcel-7 --order oldest":          exitFound,
		"search * /parcel-1+$/ --since beginning":        exitFound,
		"search orders parcel --uncommitted":             exitFound,
		"search orders absent --partition 0":             exitNotThere,
		"search orders --since 3h --until 2h":            exitNotThere,
		"search orders --since 3h --until 2h --late all": exitNotThere,
		"search orders absent --scan-cap 10":             exitUnsure,
		"search ordres-typo":                             exitError,
		"search orders,ordres-typo":                      exitError,
		"search ordres-*":                                exitError,
		"search doomed":                                  exitError,
		"search __transaction_state,__share_group_state": exitError,
		"get orders 0 5":                                 exitFound,
		"get orders 1 0":                                 exitNotThere,
		"get orders 2 0":                                 exitError,
		"get ordres-typo 0 0":                            exitError,
		"get __consumer_offsets 99 0":                    exitError,
	} {
		out := k.run(t, strings.Fields(args)...)
		assert.Equal(t, status, out.status, "%s: %s", args, out.stderr)
	}
}

func readBySocket(t *testing.T, s *socket) {
	t.Helper()
	everything := wire.Search{Topics: []string{"ord*"}, Caps: wire.Caps{Limit: 2000}}
	assert.Len(t, s.search(t, everything).hits, 1200)
	paused := s.ask(t, wire.Request{Type: wire.AskSearch, Search: &everything})
	assert.Equal(t, wire.StopCancelled, s.ask(t, wire.Request{Type: wire.AskCancel, ID: paused.ID}).Summary.Stop)
	assert.Equal(t, wire.SayRecord, s.get(t, wire.Get{Topic: "orders", Offset: 5}).Type)
	assert.Equal(t, wire.SayMissing, s.get(t, wire.Get{Topic: "orders", Partition: 1}).Type)
	assert.NotEmpty(t, s.ask(t, wire.Request{Type: wire.AskTopicNames}).TopicNames)

	for _, topic := range []string{"ordres-typo", "doomed"} {
		for _, reply := range []wire.Reply{
			s.get(t, wire.Get{Topic: topic}),
			s.ask(t, wire.Request{Type: wire.AskSearch, Search: &wire.Search{Topics: []string{topic}}}),
		} {
			require.Equal(t, wire.SayError, reply.Type, topic)
			assert.Equal(t, wire.NoSuchTopic, reply.Error.Code, topic)
		}
	}
}

// clusterContents lists every log, Kafka's own too, and every group and commit.
func clusterContents(t *testing.T, k kafka) (lines []string) {
	t.Helper()
	awaitAutoCreation(t, k)
	admin := k.admin(t)
	topics, err := admin.ListTopicsWithInternal(t.Context())
	require.NoError(t, err)
	starts, err := admin.ListStartOffsets(t.Context(), topics.Names()...)
	require.NoError(t, err)
	ends, err := admin.ListEndOffsets(t.Context(), topics.Names()...)
	require.NoError(t, err)
	topics.EachPartition(func(p kadm.PartitionDetail) {
		lines = append(lines, fmt.Sprintf("log %s/%d from %d to %d", p.Topic, p.Partition, starts[p.Topic][p.Partition].Offset, ends[p.Topic][p.Partition].Offset))
	})

	groups, err := admin.ListGroups(t.Context())
	require.NoError(t, err)
	for name, group := range groups {
		lines = append(lines, fmt.Sprintf("group %s is %s", name, group.State))
		commits, err := admin.FetchOffsets(t.Context(), name)
		require.NoError(t, err)
		commits.Each(func(c kadm.OffsetResponse) {
			lines = append(lines, fmt.Sprintf("commit %s %s/%d at %d", name, c.Topic, c.Partition, c.At))
		})
	}
	return lines
}

// awaitAutoCreation lets the broker create a topic, and deletes it again. That
// proves that it would, and since it creates topics in the background and in
// turn, any that the program caused is there by then.
func awaitAutoCreation(t *testing.T, k kafka) {
	t.Helper()
	name := "canary-" + rand.Text()
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation, request.Topics = true, []kmsg.MetadataRequestTopic{{Topic: &name}}
	client := k.client(t, kgo.RequestRetries(0))
	eventually(t, func(c *assert.CollectT) {
		answer, err := request.RequestWith(t.Context(), client.SeedBrokers()[0])
		require.NoError(c, err)
		assert.NotEmpty(c, answer.Topics[0].Partitions)
	})
	k.dropTopic(t, name)
}
