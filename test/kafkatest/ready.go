package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// poll repeats check until it passes or ctx ends.
func poll(ctx context.Context, check func() error) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (the last try gave: %w)", context.Cause(ctx), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// led checks that every broker names a leader for each partition, since each
// learns of a new topic in its own time, and that those leaders answer.
func led(ctx context.Context, client *kgo.Client, topic string, partitions int) error {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	for _, broker := range client.DiscoveredBrokers() {
		answer, err := request.RequestWith(ctx, broker)
		if err != nil {
			return err
		}
		if len(answer.Topics) != 1 || len(answer.Topics[0].Partitions) != partitions {
			return kerr.UnknownTopicOrPartition
		}
		for _, partition := range answer.Topics[0].Partitions {
			if partition.Leader < 0 {
				return kerr.LeaderNotAvailable
			}
		}
	}
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	if err != nil {
		return err
	}
	if len(ends[topic]) != partitions {
		return kerr.UnknownTopicOrPartition
	}
	return ends.Error()
}

// serving waits until the node lists itself among at least that many brokers,
// which it does only after the controller has let it in.
func serving(ctx context.Context, n *node, clusterID string, brokers int) error {
	client, err := NewClient([]string{n.addr}, kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{}
	return poll(ctx, func() error {
		answer, err := request.RequestWith(ctx, client.SeedBrokers()[0])
		switch {
		case err != nil:
			return err
		case answer.ClusterID == nil || *answer.ClusterID != clusterID:
			return fmt.Errorf("another cluster has taken %s", n.addr)
		case len(answer.Brokers) < brokers:
			return fmt.Errorf("it lists %d of %d brokers", len(answer.Brokers), brokers)
		case !slices.ContainsFunc(answer.Brokers, func(b kmsg.MetadataResponseBroker) bool { return int(b.NodeID) == n.id }):
			return errors.New("it does not list itself")
		}
		return nil
	})
}
