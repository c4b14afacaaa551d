package kafkatest_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/test/kafkatest"
)

func TestKafkaDiesWithItsTest(t *testing.T) {
	t.Parallel()
	const role = "KAFKATEST_DOOMED"
	if os.Getenv(role) != "" {
		cluster, err := kafkatest.Start(t.Context(), kafkatest.Options{})
		require.NoError(t, err)
		fmt.Println(cluster.Addrs()[0])
		_, _ = io.Copy(io.Discard, os.Stdin) // until it is killed
		return
	}

	doomed := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	doomed.Env = append(os.Environ(), role+"=1", "TMPDIR="+t.TempDir())
	_, err := doomed.StdinPipe()
	require.NoError(t, err)
	stdout, err := doomed.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, doomed.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	addr := strings.TrimSpace(line)
	require.True(t, listening(addr), line)

	require.NoError(t, doomed.Process.Kill())
	require.Error(t, doomed.Wait())
	assert.Eventually(t, func() bool { return !listening(addr) }, 30*time.Second, 50*time.Millisecond)
}
