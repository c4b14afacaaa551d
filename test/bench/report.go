package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
)

func reportSets(out io.Writer, sets []*dataSet) {
	fmt.Fprint(out, "\n| Topic | Records | Partitions | Batch limit | Stored |\n|---|--:|--:|--:|--:|\n")
	for _, s := range sets {
		fmt.Fprintf(out, "| %s | %s | %d | %s | %s |\n", s.topic, humanize.Comma(int64(s.records)), s.partitions, size(float64(s.batchBytes)), size(float64(s.stored)))
	}
}

func (r results) report(out io.Writer, entries []entry) {
	fmt.Fprint(out, "\n| Topic | Reader | Query | Hits | Median | Spread | CPU | Peak memory |\n|---|---|---|--:|--:|--:|--:|--:|\n")
	for _, e := range entries {
		known := func(f figure, format func(float64) string) string {
			if r.median(e, f) == 0 {
				return ""
			}
			return format(r.median(e, f))
		}
		walls := r.all(e, wall)
		fmt.Fprintf(out, "| %s | %s | %s | %d | %s | %s | %s | %s |\n", e.set.topic, e.reader.name, e.query.name, r[e][0].hits,
			seconds(median(walls)), spread(walls), known(cpu, seconds), known(memory, size))
	}
}

// target is a figure that should stay on one side of a limit.
type target struct {
	work     string
	bound    bound
	limit    float64
	format   func(float64) string
	measured float64
}

type bound string

const (
	atLeast bound = "at least"
	atMost  bound = "at most"
)

func reportTargets(out io.Writer, targets []target) {
	fmt.Fprint(out, "\n| Work | Target | Measured | |\n|---|--:|--:|---|\n")
	for _, t := range targets {
		verdict := "**missed**"
		if t.bound == atLeast && t.measured >= t.limit || t.bound == atMost && t.measured <= t.limit {
			verdict = "met"
		}
		fmt.Fprintf(out, "| %s | %s %s | %s | %s |\n", t.work, t.bound, t.format(t.limit), t.format(t.measured), verdict)
	}
}

func times(ratio float64) string { return fmt.Sprintf("%.2f", ratio) }

func millis(seconds float64) string { return humanize.Comma(int64(1000*seconds + 0.5)) }

func seconds(s float64) string { return millis(s) + " ms" }

func spread(all []float64) string { return millis(slices.Min(all)) + " to " + seconds(slices.Max(all)) }

func size(bytes float64) string { return humanize.IBytes(uint64(bytes)) }
