package kafkatest_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"kafseek/test/kafkatest"
)

func listening(addr string) bool {
	conn, err := net.DialTimeout("tcp", addr, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func TestOneNodeServesClientsAndToolsThenLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	cluster, err := kafkatest.Start(t.Context(), kafkatest.Options{})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	addr := cluster.Addrs()[0]

	topic := seed(t, cluster.Addrs())
	listed, err := cluster.Tool(t.Context(), "org.apache.kafka.tools.TopicCommand", "--bootstrap-server", addr, "--list").Output()
	require.NoError(t, err)
	assert.Equal(t, topic+"\n", string(listed))

	cluster.Close()
	assert.False(t, listening(addr))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestThreeNodesOutliveOneAndTakeItBack(t *testing.T) {
	t.Parallel()
	cluster, err := kafkatest.Start(t.Context(), kafkatest.Options{
		Nodes: 3, Properties: map[string]string{"default.replication.factor": "2"},
	})
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	addrs := cluster.Addrs()
	before := seed(t, addrs)

	cluster.Kill(0)
	assert.False(t, listening(addrs[0]))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		client, err := kafkatest.NewClient(addrs[1:])
		require.NoError(c, err)
		defer client.Close()
		brokers, err := kadm.NewClient(client).ListBrokers(t.Context())
		require.NoError(c, err)
		assert.Equal(c, []int32{1, 2}, brokers.NodeIDs())
	}, 2*time.Minute, 250*time.Millisecond)
	seed(t, addrs[1:]) // a new topic needs the quorum

	require.NoError(t, cluster.Restart(0))
	requireSeeded(t, addrs[:1], before)
}

func TestAFailedStartSaysWhy(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	busy := "PLAINTEXT://127.0.0.1:0,CONTROLLER://" + taken.Addr().String()

	for _, c := range []struct {
		opts kafkatest.Options
		want string
	}{
		{kafkatest.Options{Version: "../4"}, "is not a Kafka version"},
		{kafkatest.Options{Nodes: -1}, "cannot have -1 nodes"},
		{kafkatest.Options{Properties: map[string]string{"num.io.threads": "many"}}, "num.io.threads"},
		{kafkatest.Options{Properties: map[string]string{"listeners": busy}}, "Address already in use"},
	} {
		_, err := kafkatest.Start(t.Context(), c.opts)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, dir)
	}
	_, err := kafkatest.Start(t.Context(), kafkatest.Options{})
	assert.ErrorContains(t, err, "java is not on the PATH; install it with")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "java"), nil, 0o700))
	_, err = kafkatest.Start(t.Context(), kafkatest.Options{})
	assert.ErrorContains(t, err, "mvn is not on the PATH; install it with")
}
