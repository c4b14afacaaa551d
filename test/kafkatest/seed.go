package kafkatest

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience bounds each helper, generously enough for a busy machine.
const patience = 2 * time.Minute

// Fake starts an in-process cluster on loopback, which ends with the test. It has
// three brokers unless opts say otherwise; ListenAddrs gives their addresses.
func Fake(t testing.TB, opts ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster, err := kfake.NewCluster(opts...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// Client returns a client that writes each record to the partition that the
// record names, and is closed with the test. opts override its settings.
func Client(t testing.TB, addrs []string, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := NewClient(addrs, opts...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// NewClient is Client for use outside a test. The caller closes it.
func NewClient(addrs []string, opts ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(addrs...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50 * time.Millisecond),
	}, opts...)...)
}

var notInTopicNames = regexp.MustCompile(`[^a-z0-9]+`)

// Topic creates a topic with a new name, made from the test's, and returns the
// name once every partition can be read. configs may be nil. The topic has the
// cluster's default number of replicas.
func Topic(t testing.TB, addrs []string, partitions int, configs map[string]string) string {
	t.Helper()
	name := notInTopicNames.ReplaceAllString(strings.ToLower(t.Name()), "-")
	name = name[:min(len(name), 100)] + "-" + strings.ToLower(rand.Text()[:8])
	require.NoError(t, CreateTopic(t.Context(), addrs, name, partitions, configs))
	return name
}

// CreateTopic is Topic for a name of the caller's choice, or for use outside a test.
func CreateTopic(ctx context.Context, addrs []string, name string, partitions int, configs map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client, err := NewClient(addrs)
	if err != nil {
		return err
	}
	defer client.Close()

	settings := map[string]*string{}
	for key, value := range configs {
		settings[key] = &value
	}
	if _, err := kadm.NewClient(client).CreateTopic(ctx, int32(partitions), -1, settings, name); err != nil {
		return fmt.Errorf("create topic %s: %w", name, err)
	}
	if err := poll(ctx, func() error { return led(ctx, client, name, partitions) }); err != nil {
		return fmt.Errorf("wait for the leaders of %s: %w", name, err)
	}
	return nil
}

// Produce writes the records and waits for the broker, which fills in their offsets.
func Produce(t testing.TB, client *kgo.Client, records ...*kgo.Record) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, client.ProduceSync(ctx, records...).FirstErr())
}
