// Package kafka_test runs the built program against Apache Kafka, as a user would.
// It runs ../../bin/kafseek, or the program that KAFSEEK_BIN names.
// KAFSEEK_TEST_KAFKA=3.9.1 chooses another release of Kafka.
package kafka_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/test/kafkatest"
)

// Every wait is for a condition, so its deadline can suit a busy machine.
const (
	patience  = 2 * time.Minute
	pollEvery = 100 * time.Millisecond
)

var (
	program = cmp.Or(os.Getenv("KAFSEEK_BIN"), "../../bin/kafseek")

	// single is the one-node cluster that tests share, each with topics and
	// groups of its own. Like every cluster here, it creates a topic for any
	// client that lets it.
	single kafka

	trio struct {
		kafka
		inUse sync.RWMutex
		start sync.Once
		err   error
	}
)

func TestMain(m *testing.M) {
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%w; run make build, or name the program in KAFSEEK_BIN", err)
	}
	if err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true"); err != nil {
		return err
	}
	// These tests mostly wait for Kafka, so more can run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		return err
	}
	if single.Cluster, err = kafkatest.Start(context.Background(), kafkatest.Options{}); err != nil {
		return err
	}
	defer single.Close()
	m.Run()
	if trio.Cluster != nil {
		trio.Close()
	}
	closeSecured()
	return nil
}

// threeNodes gives the shared three-node cluster, with every node up until the
// test ends. Kafka's own topics have three replicas there and the tests' have
// one. Call it once in a test, after t.Parallel.
func threeNodes(t *testing.T) kafka {
	t.Helper()
	trio.inUse.RLock()
	t.Cleanup(trio.inUse.RUnlock)
	return startedTrio(t)
}

// threeNodesAlone is threeNodes for a test that disturbs the cluster: no other
// test uses it meanwhile.
func threeNodesAlone(t *testing.T) soleUse {
	t.Helper()
	trio.inUse.Lock()
	t.Cleanup(trio.inUse.Unlock)
	return soleUse{startedTrio(t)}
}

func startedTrio(t *testing.T) kafka {
	t.Helper()
	trio.start.Do(func() {
		trio.Cluster, trio.err = kafkatest.Start(context.Background(), kafkatest.Options{Nodes: 3})
	})
	require.NoError(t, trio.err)
	return trio.kafka
}

// soleUse is a shared cluster that one test has to itself.
type soleUse struct{ kafka }

// kill crashes a node, and brings it back before the next test gets the cluster.
func (s soleUse) kill(t *testing.T, node int) {
	t.Helper()
	s.Kill(node)
	t.Cleanup(func() { assert.NoError(t, s.Restart(node)) })
}

// ownKafka starts a cluster that no other test sees. That takes about ten seconds.
func ownKafka(t *testing.T, opts kafkatest.Options) kafka {
	t.Helper()
	cluster, err := kafkatest.Start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return kafka{cluster}
}
