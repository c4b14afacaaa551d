// Bench times `kafseek search` against other ways of finding a record, on a real
// Kafka that it starts and fills itself, and prints the result as Markdown. It
// also puts the proxy under load, and times its list of groups.
//
// To compare more, add an entry to dataSets, queries or peers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"kafseek/test/kafkatest"
)

// bench is one run's settings, and the broker that it started.
type bench struct {
	kafseek  string // the binary's path
	records  int
	rounds   int
	only     string // sections, with commas between; empty for all
	loadTime time.Duration
	broker   string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.kafseek, "kafseek", "bin/kafseek", "`path` of the binary to time")
	flag.IntVar(&b.records, "records", 1_000_000, "records in each data set")
	flag.IntVar(&b.rounds, "rounds", 5, "timed runs of each command, after one that warms up")
	flag.StringVar(&b.only, "only", "", "`sections` to run, of "+strings.Join(sections, ", ")+" (default all)")
	flag.DurationVar(&b.loadTime, "load-time", 2*time.Minute, "length of the load run; the strain run takes a quarter of it")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, os.Stdout)
	stop()
	if err != nil {
		log.Fatalln("bench:", err)
	}
}

func (b bench) run(ctx context.Context, out io.Writer) error {
	if err := b.check(); err != nil {
		return err
	}
	log.Println("Starting Kafka", kafkatest.DefaultVersion)
	cluster, err := kafkatest.Start(ctx, kafkatest.Options{})
	if err != nil {
		return err
	}
	defer cluster.Close()
	b.broker = cluster.Addrs()[0]

	// All the writing comes first, so that none of it falls into a timed run.
	var results []result
	for _, set := range dataSets {
		if !b.runs("search") && !b.runs("load") && !b.runs("strain") {
			break
		}
		log.Printf("Writing %d records to %s", b.records, set.topic)
		stored, err := b.write(ctx, set)
		if err != nil {
			return fmt.Errorf("write %s: %w", set.topic, err)
		}
		results = append(results, result{topic: set.topic, stored: stored})
	}
	if b.runs("search") {
		err = b.compare(ctx, out, results)
	}
	if err == nil && b.runs("load") {
		err = b.load(ctx, out)
	}
	if err == nil && b.runs("strain") {
		err = b.strain(ctx, out)
	}
	if err == nil && b.runs("groups") { // last, since its topics slow the broker down
		err = b.crowd(ctx, out)
	}
	return err
}

var sections = []string{"search", "load", "strain", "groups"}

func (b bench) chosen() []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(b.only, ",", " ")))
}

func (b bench) runs(section string) bool {
	return len(b.chosen()) == 0 || slices.Contains(b.chosen(), section)
}

// compare times the peers on each data set.
func (b bench) compare(ctx context.Context, out io.Writer, results []result) error {
	floor, err := memoryFloor(ctx)
	if err != nil {
		return err
	}
	for i := range results {
		if err := b.measure(ctx, &results[i]); err != nil {
			return fmt.Errorf("%s: %w", results[i].topic, err)
		}
	}
	b.report(out, results, floor)
	return nil
}

// check finds what is wrong before the minute that it takes to fill Kafka.
func (b bench) check() error {
	if b.records < firstRecords || b.records > maxOrders || b.rounds < 1 {
		return fmt.Errorf("-records must be from %d to %d, and -rounds at least 1", firstRecords, maxOrders)
	}
	for _, name := range b.chosen() {
		if !slices.Contains(sections, name) {
			return fmt.Errorf("-only takes %s, not %q", strings.Join(sections, ", "), name)
		}
	}
	needed := peers
	if !b.runs("search") {
		needed = peers[:1] // Kafseek itself
	}
	var missing []error
	for _, p := range needed {
		for _, command := range p.pipeline(b, "", "") {
			if _, err := exec.LookPath(command[0]); err != nil {
				missing = append(missing, fmt.Errorf("%s is missing; %s", command[0], p.install))
			}
		}
	}
	return errors.Join(missing...)
}
