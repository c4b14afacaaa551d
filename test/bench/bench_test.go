package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOrdersAreTheSameJSONOnEveryRun(t *testing.T) {
	const count = 2000
	records := slices.Collect(orders(count))
	assert.Equal(t, records, slices.Collect(orders(count)))
	var all strings.Builder
	for i, r := range records {
		require.True(t, json.Valid(r.Value), string(r.Value))
		require.True(t, i == 0 || r.Timestamp.After(records[i-1].Timestamp))
		all.Write(r.Value)
	}
	assert.InDelta(t, 500, all.Len()/count, 25)
	for _, q := range queries {
		assert.Equal(t, q.hits, strings.Count(all.String(), q.text(count)), q.name)
	}
}

func TestOnlyACompleteSearchCounts(t *testing.T) {
	const hit = `{"type":"hit"}` + "\n"
	hits, err := kafseekHits(bench{records: 50}, []byte(hit+`{"type":"summary","complete":true,"scanned":50}`))
	require.NoError(t, err)
	assert.Equal(t, 1, hits)

	for output, want := range map[string]string{
		`{"type":"summary","stop":"timeout","complete":false,"scanned":50}`: "stopped (timeout)",
		`{"type":"summary","stop":"end","complete":true,"scanned":49}`:      "49 of 50",
		hit:     "no summary",
		"usage": "read its output",
	} {
		_, err := kafseekHits(bench{records: 50}, []byte(output))
		assert.ErrorContains(t, err, want)
	}
}

func TestARaceTakesOnlyRightAnswers(t *testing.T) {
	race := func(source ...string) ([][]usage, error) {
		pipeline := func(_ bench, _, text string) [][]string { return [][]string{source, {"grep", "-iF", text}} }
		return bench{records: 10, rounds: 2}.race(t.Context(), "orders", queries[0], []peer{{pipeline: pipeline, hits: countLines}})
	}
	runs, err := race("echo", orderID(5))
	require.NoError(t, err)
	require.Len(t, runs[0], 2)
	assert.Positive(t, runs[0][0].memory)

	for want, source := range map[string][]string{
		"found 0 hits, not 1": {"echo", orderID(6)},
		"exit status 1":       {"false"},
		"not found":           {"no-such-program"},
	} {
		_, err := race(source...)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMissingProgramIsNamedBeforeKafkaStarts(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	err := bench{kafseek: "bin/kafseek", records: 10, rounds: 1}.run(t.Context(), nil)
	assert.ErrorContains(t, err, "bin/kafseek is missing; build it")
	assert.ErrorContains(t, err, "kcat is missing; install it")
}

func TestTheTableGivesMediansSpreadAndRatio(t *testing.T) {
	runs := func(seconds ...time.Duration) (runs []usage) {
		for _, s := range seconds {
			runs = append(runs, usage{wall: s * time.Second, cpu: s * time.Second / 2, memory: int64(s) << 20})
		}
		return runs
	}
	var out strings.Builder
	race{queries[0], [][]usage{runs(9, 1, 2), runs(6, 4)}}.report(&out, "orders")
	assert.Equal(t,
		"| orders | one id | `kafseek` | 2.00 s | 1.00 to 9.00 s | 1.00 s | 2.0 MiB | 1 | 1.00 |\n"+
			"| orders | one id | `kcat \\| grep` | 5.00 s | 4.00 to 6.00 s | 2.50 s | 5.0 MiB | 1 | 2.50 |\n",
		out.String())
}
