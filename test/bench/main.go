// Bench times `kafseek search` against other ways of finding a record, on a real
// Kafka that it starts and fills itself, and prints the result as Markdown.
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
	"syscall"

	"kafseek/test/kafkatest"
)

// bench is one run's settings, and the broker that it started.
type bench struct {
	kafseek string // the binary's path
	records int
	rounds  int
	broker  string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.kafseek, "kafseek", "bin/kafseek", "`path` of the binary to time")
	flag.IntVar(&b.records, "records", 1_000_000, "records in each data set")
	flag.IntVar(&b.rounds, "rounds", 5, "timed runs of each command, after one that warms up")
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
	results := make([]result, len(dataSets))
	for i, set := range dataSets {
		log.Printf("Writing %d records to %s", b.records, set.topic)
		results[i].topic = set.topic
		if results[i].stored, err = b.write(ctx, set); err != nil {
			return fmt.Errorf("write %s: %w", set.topic, err)
		}
	}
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
	var missing []error
	for _, p := range peers {
		for _, command := range p.pipeline(b, "", "") {
			if _, err := exec.LookPath(command[0]); err != nil {
				missing = append(missing, fmt.Errorf("%s is missing; %s", command[0], p.install))
			}
		}
	}
	return errors.Join(missing...)
}
