package demo

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"
)

const (
	patience = time.Minute
	glance   = 100 * time.Millisecond
)

// cluster is shared by all tests, since starting one is most of their time.
var cluster *Cluster

// TestMain also holds Close to its promise of leaving no goroutine.
func TestMain(m *testing.M) {
	starting, started := context.WithTimeout(context.Background(), 3*patience)
	var err error
	cluster, err = Start(starting)
	started() // which the cluster must outlive
	if err == nil {
		code := m.Run()
		cluster.Close()
		cluster.Close()
		if err = goleak.Find(); err == nil {
			os.Exit(code)
		}
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func connect(t *testing.T, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(cluster.Addrs()...))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func admin(t *testing.T) *kadm.Client { return kadm.NewClient(connect(t)) }

var snapshot struct {
	sync.Once
	commits map[string]kadm.OffsetResponses // by group, read before the records
	records []*kgo.Record
}

// everything gives all the records, read once, soon after the first live orders
// have been through every consumer.
func everything(t *testing.T) []*kgo.Record {
	t.Helper()
	snapshot.Do(func() {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		awaitLiveOrder(ctx, t)
		snapshot.commits = map[string]kadm.OffsetResponses{}
		for _, s := range Stages() {
			commits, err := admin(t).FetchOffsets(ctx, s.Group)
			require.NoError(t, err)
			snapshot.commits[s.Group] = commits
		}
		ends, err := admin(t).ListEndOffsets(ctx)
		require.NoError(t, err)
		for _, topic := range []string{clicks, stock, payouts} {
			delete(ends, topic) // they are no part of the pipeline, and have gaps
		}
		left := int64(0)
		ends.Each(func(end kadm.ListedOffset) { left += end.Offset })
		client := connect(t, kgo.ConsumeTopics(ends.Offsets().TopicsSet().Topics()...))
		for left > 0 {
			fetches := client.PollFetches(ctx)
			require.NoError(t, fetches.Err())
			for r := range fetches.RecordsAll() {
				if r.Offset < ends[r.Topic][r.Partition].Offset {
					snapshot.records = append(snapshot.records, r)
					left--
				}
			}
		}
	})
	require.NotEmpty(t, snapshot.records)
	return snapshot.records
}

// awaitLiveOrder waits until an order placed after the start has been packed.
func awaitLiveOrder(ctx context.Context, t *testing.T) {
	client := connect(t, kgo.ConsumeTopics(packed), kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
	for {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if string(r.Key) >= firstLive.id() {
				return
			}
		}
	}
}

func TestBrokersListenOnLoopbackOnly(t *testing.T) {
	require.Len(t, cluster.Addrs(), 3)
	for _, addr := range cluster.Addrs() {
		assert.Regexp(t, `^127\.0\.0\.1:\d+$`, addr)
	}
}

func TestStartGivesUpWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c, err := Start(ctx)
	assert.Nil(t, c)
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkStart(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		c, err := Start(b.Context())
		require.NoError(b, err)
		c.Close()
	}
}
