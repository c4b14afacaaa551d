package kafka_test

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kafseek/shared/wire"
)

// kafkaScripts are the scripts of Kafka's distribution, and the classes that they run.
var kafkaScripts = map[string]string{
	"kafka-topics.sh": "TopicCommand", "kafka-configs.sh": "ConfigCommand", "kafka-leader-election.sh": "LeaderElectionCommand",
	"kafka-consumer-groups.sh": "consumer.group.ConsumerGroupCommand", "kafka-reassign-partitions.sh": "reassign.ReassignPartitionsCommand",
}

// operate runs a script as an operator would: in a shell, with Kafka's tools on the path.
func (k kafka) operate(t *testing.T, script string) string {
	t.Helper()
	require.NotEmpty(t, script)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	dir, tools := t.TempDir(), ""
	for name, class := range kafkaScripts {
		java := "'" + strings.Join(k.Tool(ctx, "org.apache.kafka.tools."+class).Args, "' '") + "'"
		tools += "printf '%s\\n' '#!/bin/sh' \"exec " + java + ` \"\$@\"" > ` + name + "; chmod +x " + name + "\n"
	}
	// The shell writes the wrappers: a file that this process had open could be busy when it is run.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plan.sh"), []byte(tools+script), 0o600))
	sh := exec.CommandContext(ctx, "sh", "plan.sh")
	sh.Dir, sh.Env = dir, append(os.Environ(), "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := sh.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
	return string(output)
}

// placedTopic makes a topic whose partitions have these replicas, and waits until every broker knows it.
func (k kafka) placedTopic(t *testing.T, prefix string, settings map[string]string, replicas ...[]int32) string {
	t.Helper()
	topic := kmsg.CreateTopicsRequestTopic{Topic: prefix + "." + strings.ToLower(rand.Text()[:8]), NumPartitions: -1, ReplicationFactor: -1}
	for id, on := range replicas {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(id), Replicas: on})
	}
	for name, value := range settings {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	created, err := request.RequestWith(t.Context(), k.client(t))
	require.NoError(t, err)
	require.Zero(t, created.Topics[0].ErrorCode)
	k.awaitReplicas(t, topic.Topic, replicas...)
	return topic.Topic
}

// awaitLayout waits until what each broker says of a topic's partitions passes.
func (k kafka) awaitLayout(t *testing.T, topic string, check func(*assert.CollectT, []kmsg.MetadataResponseTopicPartition)) {
	t.Helper()
	for _, seed := range k.client(t).SeedBrokers() {
		eventually(t, func(c *assert.CollectT) {
			layout, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).RequestWith(t.Context(), seed)
			require.NoError(c, err)
			partitions := layout.Topics[0].Partitions
			slices.SortFunc(partitions, func(a, b kmsg.MetadataResponseTopicPartition) int { return int(a.Partition - b.Partition) })
			check(c, partitions)
		})
	}
}

func (k kafka) awaitReplicas(t *testing.T, topic string, want ...[]int32) {
	t.Helper()
	k.awaitLayout(t, topic, func(c *assert.CollectT, partitions []kmsg.MetadataResponseTopicPartition) {
		var got [][]int32
		for _, p := range partitions {
			got = append(got, p.Replicas)
		}
		assert.Equal(c, want, got)
	})
}

func (k kafka) assign(t *testing.T, topic string, partition int32, replicas ...int32) {
	t.Helper()
	var request kadm.AlterPartitionAssignmentsReq
	request.Assign(topic, partition, replicas)
	altered, err := k.admin(t).AlterPartitionAssignments(t.Context(), request)
	require.NoError(t, err)
	require.NoError(t, altered.Error())
}

func (k kafka) awaitOverrides(t *testing.T, topic string, want map[string]string) {
	t.Helper()
	admin := k.admin(t)
	eventually(t, func(c *assert.CollectT) {
		described, err := admin.DescribeTopicConfigs(t.Context(), topic)
		require.NoError(c, err)
		got := map[string]string{}
		for _, config := range described[0].Configs {
			if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
				got[config.Key] = config.MaybeValue()
			}
		}
		assert.Equal(c, want, got)
	})
}

func TestThePlanToCreateATopicRunsBothWays(t *testing.T) {
	k := threeNodes(t)
	bystander := k.placedTopic(t, "-new-x", nil, []int32{0})
	topic := strings.Replace(bystander, "-x", ".x", 1) // which as a regular expression takes in the bystander
	plan := printed[wire.Plan](t, k, "plan", "create", "--partitions", "4", " "+topic, "retention.ms=2d", "cleanup.policy=compact,delete")
	k.awaitReplicas(t, topic)

	k.operate(t, plan.Script)
	k.awaitLayout(t, topic, func(c *assert.CollectT, partitions []kmsg.MetadataResponseTopicPartition) {
		require.Len(c, partitions, 4)
		assert.Len(c, partitions[0].Replicas, 3)
	})
	k.awaitOverrides(t, topic, map[string]string{"retention.ms": "172800000", "cleanup.policy": "compact,delete"})
	k.operate(t, plan.Undo.Script)
	k.awaitReplicas(t, topic)
	k.awaitReplicas(t, bystander, []int32{0})
}

func TestThePlanToChangeSettingsRunsBothWays(t *testing.T) {
	k := threeNodes(t)
	before := map[string]string{"retention.ms": "86400000", "segment.ms": "3600000", "delete.retention.ms": "3600000"}
	topic := k.placedTopic(t, "settings", before, []int32{0, 1, 2})
	plan := printed[wire.Plan](t, k, "plan", "config", topic, "retention.ms=forever", "retention.bytes=1GiB", "cleanup.policy=compact, delete", "--unset", "segment.ms,delete.retention.ms")
	assert.Contains(t, plan.Changes, wire.Change{What: "segment.ms", Before: "3600000 (1 h)", After: "what the brokers say"})
	assert.Contains(t, plan.Changes, wire.Change{What: "delete.retention.ms", Before: "3600000 (1 h)", After: "86400000 (1 day), inherited"})

	k.operate(t, plan.Script)
	k.awaitOverrides(t, topic, map[string]string{"retention.ms": "-1", "retention.bytes": "1073741824", "cleanup.policy": "compact,delete"})
	k.operate(t, plan.Undo.Script)
	k.awaitOverrides(t, topic, before)
}

func TestThePlanToAddPartitionsTouchesOnlyItsTopic(t *testing.T) {
	k := threeNodes(t)
	topic := k.placedTopic(t, "grown", nil, []int32{0})
	bystander := strings.Replace(topic, ".", "-", 1)
	_, err := k.admin(t).CreateTopic(t.Context(), 1, 1, nil, bystander)
	require.NoError(t, err)
	out := k.run(t, "plan", "partitions", topic, "3", "--script")
	assert.Contains(t, out.stderr, "Keys will move")

	k.operate(t, out.stdout)
	for name, want := range map[string]int{topic: 3, bystander: 1} {
		k.awaitLayout(t, name, func(c *assert.CollectT, partitions []kmsg.MetadataResponseTopicPartition) {
			assert.Len(c, partitions, want)
		})
	}
}

func TestThePlanToElectLeadersRuns(t *testing.T) {
	k := threeNodesToReassign(t)
	topic := k.placedTopic(t, "elected", nil, []int32{0, 1}, []int32{1, 2})
	k.assign(t, topic, 0, 1, 0)
	k.awaitReplicas(t, topic, []int32{1, 0}, []int32{1, 2})
	plan := printed[wire.Plan](t, k, "plan", "elect", topic)
	assert.Equal(t, []wire.Change{{What: "leader of " + topic + "/0", Before: "broker 0", After: "broker 1"}}, plan.Changes)

	k.operate(t, plan.Script)
	k.awaitLayout(t, topic, func(c *assert.CollectT, partitions []kmsg.MetadataResponseTopicPartition) {
		assert.EqualValues(c, 1, partitions[0].Leader)
	})
}

func TestThePlanToResetAGroupRunsBothWays(t *testing.T) {
	k := threeNodes(t)
	topic := k.placedTopic(t, "reset", nil, []int32{0}, []int32{1})
	group := "it's $(a) `b` \"c\"; " + topic
	k.produce(t, topic, stampedAt(t, "10:00", 0, "a"), stampedAt(t, "11:00", 0, "b"), stampedAt(t, "12:00", 0, "c"), stampedAt(t, "10:00", 1, "d"))
	k.placeGroup(t, group, topic, 3)
	commits := func() map[int32]int64 {
		fetched, err := k.admin(t).FetchOffsets(t.Context(), group)
		require.NoError(t, err)
		at := map[int32]int64{}
		fetched.Each(func(o kadm.OffsetResponse) { at[o.Partition] = o.At })
		return at
	}

	plan := printed[wire.Plan](t, k, "plan", "reset", group, topic, "--to", march10("10:30"))
	assert.Equal(t, []wire.Change{{What: topic + "/0", Before: "3", After: "1"}, {What: topic + "/1", Before: "no commit", After: "1"}}, plan.Changes)
	k.operate(t, plan.Script)
	assert.Equal(t, map[int32]int64{0: 1, 1: 1}, commits())
	k.operate(t, plan.Undo.Script)
	assert.Equal(t, map[int32]int64{0: 3}, commits())

	k.operate(t, k.run(t, "plan", "reset", group, topic, "--partition", "0", "--offset", "2", "--script").stdout)
	assert.Equal(t, map[int32]int64{0: 2}, commits())
}

func TestThePlanToRebalanceRunsBothWays(t *testing.T) {
	k := threeNodesToReassign(t)
	before := slices.Repeat([][]int32{{0, 1}}, 6)
	topic := k.placedTopic(t, "lopsided", nil, before...)
	for id := range int32(6) {
		k.produce(t, topic, &kgo.Record{Partition: id, Value: []byte("parcel")})
	}
	plan := printed[wire.Plan](t, k, "plan", "rebalance", topic, "--throttle", "50MiB")
	each := *printed[wire.Topic](t, k, "topic", topic, "--watch", "0").Partitions[0].Size
	assert.Equal(t, &wire.Move{Replicas: 4, Bytes: new(4 * each)}, plan.Move)

	k.operate(t, plan.Script)
	k.awaitLayout(t, topic, func(c *assert.CollectT, partitions []kmsg.MetadataResponseTopicPartition) {
		var held, first [3]int
		for _, p := range partitions {
			first[p.Replicas[0]]++
			for _, id := range p.Replicas {
				held[id]++
			}
		}
		assert.Equal(c, [2][3]int{{4, 4, 4}, {2, 2, 2}}, [2][3]int{held, first})
	})
	assert.Empty(t, printed[wire.Plan](t, k, "plan", "rebalance", topic).Changes)

	output := k.operate(t, plan.Undo.Script)
	k.awaitReplicas(t, topic, before...)
	if strings.Contains(output, "in progress") {
		k.operate(t, plan.Undo.Script[:strings.Index(plan.Undo.Script, "echo ")]+plan.Undo.Steps[1].Command+"\n)")
	}
	k.awaitOverrides(t, topic, map[string]string{}) // the throttle has gone
	assert.EqualValues(t, 6, k.countOf(t, topic).Records)
}
