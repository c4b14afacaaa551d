package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/record"
	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

// The exit statuses of search, get and trace.
const (
	exitFound    = 0
	exitNotThere = 1
	exitError    = 2
	exitUnsure   = 3
)

// kafka is a running cluster, with ways to fill it and to point the program at it.
type kafka struct{ *kafkatest.Cluster }

func (k kafka) brokers() string { return strings.Join(k.Addrs(), ",") }

// client writes each record to the partition that the record names.
func (k kafka) client(t *testing.T, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	return kafkatest.Client(t, k.Addrs(), opts...)
}

func (k kafka) admin(t *testing.T) *kadm.Client {
	t.Helper()
	return kadm.NewClient(k.client(t))
}

// topic makes a topic with a name of its own. Each config is written "name=value".
func (k kafka) topic(t *testing.T, partitions int, configs ...string) string {
	t.Helper()
	settings := map[string]string{}
	for _, config := range configs {
		name, value, _ := strings.Cut(config, "=")
		settings[name] = value
	}
	return kafkatest.Topic(t, k.Addrs(), partitions, settings)
}

// produce writes records to a topic and fills in their offsets.
func (k kafka) produce(t *testing.T, topic string, records ...*kgo.Record) {
	t.Helper()
	kafkatest.Produce(t, k.client(t, kgo.DefaultProduceTopic(topic)), records...)
}

// eventually repeats check until its assertions hold.
func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, pollEvery)
}

// command prepares the program, in UTC and without the caller's Kafka settings.
func command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "KAFKA_") || strings.HasPrefix(variable, "KAFSEEK_")
	}), "TZ=UTC")
	return cmd
}

// outcome is what one run of the program left.
type outcome struct {
	stdout, stderr string
	status         int
}

// run runs the program to its end.
func run(t *testing.T, args ...string) outcome {
	t.Helper()
	return runWith(t, nil, args...)
}

// runWith is run with more environment variables, each written "NAME=value".
func runWith(t *testing.T, env []string, args ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := command(ctx, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, env...), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		require.Positive(t, cmd.ProcessState.ExitCode(), "kafseek %q: %v\n%s", args, err, &stderr)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run runs the program on this cluster.
func (k kafka) run(t *testing.T, args ...string) outcome {
	t.Helper()
	return run(t, slices.Concat(args, []string{"--brokers", k.brokers()})...)
}

// search runs kafseek search --json, which must end in a summary.
func (k kafka) search(t *testing.T, args ...string) result {
	t.Helper()
	return parseSearch(t, k.run(t, slices.Concat([]string{"search"}, args, []string{"--json"})...))
}

// result is a search's answer. One that came over a socket has no outcome.
type result struct {
	outcome
	hits    []record.Hit
	summary wire.Summary
}

// parseSearch reads the output of search --json: hits, and then one summary.
func parseSearch(t *testing.T, out outcome) result {
	t.Helper()
	lines := slices.Collect(strings.Lines(out.stdout))
	require.NotEmpty(t, lines, "exit status %d: %s", out.status, out.stderr)
	r := result{outcome: out, summary: parseLine[wire.Summary](t, "summary", lines[len(lines)-1])}
	for _, line := range lines[:len(lines)-1] {
		r.hits = append(r.hits, parseLine[record.Hit](t, "hit", line))
	}
	return r
}

// parseLine reads a line of JSON whose "type" must be kind.
func parseLine[T any](t *testing.T, kind, line string) T {
	t.Helper()
	require.Equal(t, kind, parseJSON[struct{ Type string }](t, line).Type, "%.500s", line)
	return parseJSON[T](t, line)
}

func parseJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), "%.500s", text)
	return value
}

// values lists the hits' values as they are stored.
func (r result) values() []string {
	var values []string
	for _, hit := range r.hits {
		values = append(values, string(hit.Value.Stored()))
	}
	return values
}

// places lists the hits as "partition@offset".
func (r result) places() []string {
	var places []string
	for _, hit := range r.hits {
		places = append(places, fmt.Sprintf("%d@%d", hit.Partition, hit.Offset))
	}
	return places
}
