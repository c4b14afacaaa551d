package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"kafseek/test/kafkatest"
)

func (b bench) report(out io.Writer, results []result, memoryFloor int64) {
	fmt.Fprintf(out, "%s records in each topic, %d partitions, batches of %s. Kafka %s shares the machine: %s/%s, %d cores.\n\n",
		humanize.Comma(int64(b.records)), partitions, size(batchBytes), kafkatest.DefaultVersion, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())

	fmt.Fprintln(out, "| Topic | Query | Reader | Median | Spread | CPU | Peak memory | Hits | Ratio |")
	fmt.Fprintln(out, "|---|---|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range results {
		for _, race := range r.races {
			race.report(out, r.topic)
		}
	}
	fmt.Fprintf(out, "\nMedians of %d runs, taken in turns; the spread is from the quickest to the slowest. "+
		"The ratio is the median over that of %s. CPU and memory leave out the broker, "+
		"and no process can show a peak below about %s.\n\n", b.rounds, peers[0].name, size(memoryFloor))

	fmt.Fprintf(out, "| Topic | Stored | Fetched for the newest %d | Fetched for the oldest %[1]d |\n", firstRecords)
	fmt.Fprintln(out, "|---|--:|--:|--:|")
	for _, r := range results {
		fmt.Fprintf(out, "| %s | %s | %s | %s |\n", r.topic, size(r.stored), size(r.newest), size(r.oldest))
	}
}

func (r race) report(out io.Writer, topic string) {
	wall := func(u usage) float64 { return u.wall.Seconds() }
	cpu := func(u usage) float64 { return u.cpu.Seconds() }
	memory := func(u usage) float64 { return float64(u.memory) }
	base := median(sorted(r.runs[0], wall))
	for i, runs := range r.runs {
		walls := sorted(runs, wall)
		fmt.Fprintf(out, "| %s | %s | `%s` | %.2f s | %.2f to %.2f s | %.2f s | %s | %d | %.2f |\n",
			topic, r.query.name, strings.ReplaceAll(peers[i].name, "|", `\|`),
			median(walls), walls[0], walls[len(walls)-1], median(sorted(runs, cpu)),
			size(int64(median(sorted(runs, memory)))), r.query.hits, median(walls)/base)
	}
}

func sorted(runs []usage, figure func(usage) float64) []float64 {
	figures := make([]float64, len(runs))
	for i, run := range runs {
		figures[i] = figure(run)
	}
	slices.Sort(figures)
	return figures
}

func median(sorted []float64) float64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
