package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"kafseek/shared/wire"
)

// peer is one way of searching a whole topic for a text in any letter case.
type peer struct {
	name    string
	install string
	// pipeline gives the commands to run, each reading the output of the one before.
	pipeline func(b bench, topic, text string) [][]string
	// hits reads the last command's output.
	hits func(b bench, output []byte) (int, error)
}

// peers begins with the one that the others are compared with.
var peers = []peer{
	{"kafseek", "build it with `make build`", kafseekSearch, kafseekHits},
	{"kcat | grep", "install it with `sudo apt-get install kcat` or `brew install kcat`", kcatGrep, countLines},
}

func (b bench) search(args ...string) []string {
	return append([]string{b.kafseek, "search", "--brokers", b.broker, "--since", "beginning", "--json"}, args...)
}

func kafseekSearch(b bench, topic, text string) [][]string {
	beyond := strconv.Itoa(b.records + 1)
	return [][]string{b.search("--scan-cap", beyond, "--byte-cap", "1TiB", "--timeout", commandTimeout.String(), topic, text)}
}

// kafseekHits refuses a search that saved time by stopping early.
func kafseekHits(b bench, output []byte) (int, error) {
	hits, summary, err := readSearch(output)
	if err == nil && (!summary.Complete || summary.Scanned != int64(b.records)) {
		err = fmt.Errorf("it stopped (%s) without a complete answer, having read %d of %d records", summary.Stop, summary.Scanned, b.records)
	}
	return hits, err
}

// readSearch reads the output of `kafseek search --json`.
func readSearch(output []byte) (hits int, summary wire.Summary, err error) {
	for line := range bytes.Lines(output) {
		var message struct{ Type string }
		if err := json.Unmarshal(line, &message); err != nil {
			return 0, summary, fmt.Errorf("read its output: %w", err)
		}
		switch message.Type {
		case "hit":
			hits++
		case "summary":
			err = json.Unmarshal(line, &summary)
			return hits, summary, err
		}
	}
	return 0, summary, fmt.Errorf("it printed %d hits and no summary", hits)
}

// kcatGrep is tuned in its own favour. Untuned, kcat waits half a second at the
// end of the log and a second whenever its queue is full. It prints only values,
// so grep has less to search than Kafseek has.
func kcatGrep(b bench, topic, text string) [][]string {
	return [][]string{
		{
			"kcat", "-C", "-b", b.broker, "-t", topic, "-o", "beginning", "-e", "-q",
			"-X", "fetch.wait.max.ms=10", "-X", "queued.min.messages=1000000", "-X", "queued.max.messages.kbytes=1000000",
		},
		{"grep", "-iF", "--", text},
	}
}

func countLines(_ bench, output []byte) (int, error) { return bytes.Count(output, []byte("\n")), nil }
