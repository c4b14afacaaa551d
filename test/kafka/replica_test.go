package kafka_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

// replica is a kafseek serve whose process and log a test can reach.
type replica struct {
	proxy
	*exec.Cmd
	log string // the file's path
}

func startReplica(t *testing.T, args ...string) replica {
	t.Helper()
	r := replica{Cmd: command(t.Context(), slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, args)...), log: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(r.log)
	require.NoError(t, err)
	defer log.Close()
	r.Stderr = log
	stdout, err := r.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, r.Start())
	t.Cleanup(func() { _ = r.Wait() }) // it is killed with the test
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	r.url = strings.TrimPrefix(strings.TrimSpace(line), "Kafseek is at ")
	return r
}

func (r replica) awaitLog(t *testing.T, text string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		logged, _ := os.ReadFile(r.log)
		assert.Contains(c, string(logged), text)
	})
}

func (r replica) readiness(t *testing.T) int {
	t.Helper()
	response, err := http.Get(r.url + "readyz")
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestSIGTERMEndsASearchWithACursorThatAnotherReplicaContinues(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 3)
	places := single.fill(t, topic, 3)
	leaving := startReplica(t, "--brokers", single.brokers(), "--max-rate", "100KiB")
	search := wire.Search{Topics: []string{topic}, Caps: wire.Caps{Limit: 10_000}}

	s := leaving.dial(t)
	id := s.send(t, wire.Request{Type: wire.AskSearch, Search: &search})
	var first result
	for len(first.hits) == 0 {
		first.hits = s.next(t).Hits
	}
	require.NoError(t, leaving.Process.Signal(syscall.SIGTERM))
	last := s.answer(t, id)
	require.NoError(t, leaving.Wait())
	require.Equal(t, wire.StopCancelled, last.Summary.Stop)

	search.Cursor = last.Summary.Cursor
	all := joinPages(first, result{hits: last.Hits}, single.serve(t).dial(t).search(t, search))
	assert.ElementsMatch(t, places, all.places())
	assert.True(t, all.summary.Complete)
}

func TestAProxyStartsWithoutKafkaSaysSoAndRecovers(t *testing.T) {
	inParallel(t)
	topic := single.topic(t, 1)
	single.produce(t, topic, kgo.StringRecord("parcel"))
	seed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer seed.Close()
	up := make(chan struct{})
	go func() {
		for client, err := seed.Accept(); err == nil; client, err = seed.Accept() {
			select {
			case <-up:
				go new(relay).carry(t.Context(), client, single.brokers())
			default:
				_, _ = io.CopyN(io.Discard, client, 1) // so that it is the answer that fails
				client.Close()
			}
		}
	}()

	r := startReplica(t, "--brokers", seed.Addr().String())
	r.awaitLog(t, "Kafka does not answer")
	assert.Equal(t, http.StatusServiceUnavailable, r.readiness(t))
	s, search := r.dial(t), wire.Search{Topics: []string{topic}}
	refusal := s.ask(t, wire.Request{Type: wire.AskSearch, Search: &search}).Error
	assert.Equal(t, wire.Unavailable, refusal.Code)
	assert.Contains(t, refusal.Message, "cannot reach Kafka")

	close(up)
	r.awaitLog(t, "Kafka answers now")
	assert.Equal(t, http.StatusOK, r.readiness(t))
	assert.Equal(t, []string{"parcel"}, s.search(t, search).values())
}

func TestTheStrictProfileOfTheManualHolds(t *testing.T) {
	inParallel(t)
	manual, err := os.ReadFile("../../docs/limits.md")
	require.NoError(t, err)
	_, profile, _ := strings.Cut(string(manual), "```yaml\n")
	profile, _, _ = strings.Cut(profile, "```")
	path := filepath.Join(t.TempDir(), "kafseek.yaml")
	require.NoError(t, os.WriteFile(path, []byte(profile), 0o600))
	topic := single.topic(t, 1)
	single.produce(t, topic, numberedRecords("parcel-%d", 50_001)...)

	s := single.serve(t, "--config", path).dial(t)
	assert.Equal(t, "15m", s.hello.Since)
	assert.Equal(t, 500, s.hello.PageHits)
	assert.Equal(t, 2, s.hello.Limits.UserSearches)
	assert.EqualValues(t, 24<<20, s.hello.Limits.Memory.Batch)
	usual := s.search(t, wire.Search{Topics: []string{topic}})
	assert.Len(t, usual.hits, 25)
	assert.EqualValues(t, 10_000, usual.summary.Caps.TimeoutMs)
	greedy := s.search(t, wire.Search{Topics: []string{topic}, Query: "absent", Caps: wire.Caps{Limit: 1000, ScanCap: 1_000_000}})
	assert.EqualValues(t, 50_000, greedy.summary.Scanned)
	assert.Equal(t, []wire.Stop{wire.StopLimit, wire.StopScanCap}, greedy.summary.Lowered)

	small := single.serve(t, "--config", path, "--page-size", "10", "--default-limit", "20").dial(t)
	assert.Len(t, small.ask(t, wire.Request{Type: wire.AskSearch, Search: &wire.Search{Topics: []string{topic}}}).Hits, 10)
	assert.EqualValues(t, 20, small.hello.Defaults.Limit)
	for flag, mistake := range map[string]string{"--max-memory=64MiB": "at least 128 MiB", "--page-size=501": "at most 500", "--default-since=soon": "default start"} {
		assert.Contains(t, single.run(t, "serve", "--listen", "127.0.0.1:0", flag).stderr, mistake)
	}
}
