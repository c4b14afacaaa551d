package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"
)

// reader is one way of searching a whole topic for a text in any letter case.
type reader struct {
	name string
	// search fails unless it has read every record.
	search func(ctx context.Context, set *dataSet, text string) (usage, error)
}

// usage is what one search found and cost. A reader leaves at zero what it cannot tell.
type usage struct {
	hits      int
	wall, cpu time.Duration
	firstHit  time.Duration // until one was shown
	pause     time.Duration // the longest for which a tab was deaf
	memory    int64         // peak resident bytes
	fetched   int64
}

// entry is one reader with one query on one data set.
type entry struct {
	set    *dataSet
	reader *reader
	query  *query
}

// results holds each entry's timed runs.
type results map[entry][]usage

// race has the entries take turns, in another order each round, so that a change
// in the machine's load falls on all alike. Round 0 warms up and is not kept.
func race(ctx context.Context, entries []entry, rounds int, rest time.Duration) (results, error) {
	runs, random := results{}, rand.New(rand.NewPCG(3, 3))
	for round := range rounds + 1 {
		log.Printf("Round %d of %d", round, rounds)
		for _, i := range random.Perm(len(entries)) {
			e := entries[i]
			time.Sleep(rest) // for the broker and the reader before to go quiet
			used, err := e.reader.search(ctx, e.set, e.query.text(e.set.records))
			if err == nil && used.hits != e.query.hits {
				err = fmt.Errorf("it found %d hits, not %d", used.hits, e.query.hits)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, searching %s for %s: %w", e.reader.name, e.set.topic, e.query.name, err)
			}
			if round > 0 {
				runs[e] = append(runs[e], used)
			}
		}
	}
	return runs, nil
}

// figure is one of the things that a run measures.
type figure func(usage) float64

func wall(u usage) float64     { return u.wall.Seconds() }
func cpu(u usage) float64      { return u.cpu.Seconds() }
func firstHit(u usage) float64 { return u.firstHit.Seconds() }
func pause(u usage) float64    { return u.pause.Seconds() }
func memory(u usage) float64   { return float64(u.memory) }
func fetched(u usage) float64  { return float64(u.fetched) }

func (r results) all(e entry, f figure) []float64 {
	figures := make([]float64, len(r[e]))
	for i, run := range r[e] {
		figures[i] = f(run)
	}
	return figures
}

func (r results) median(e entry, f figure) float64 { return median(r.all(e, f)) }

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// ratio is one entry's median over another's.
func (r results) ratio(e, over entry, f figure) float64 { return r.median(e, f) / r.median(over, f) }

// setMemory gives all the runs of a reader that stays running its one peak.
func (r results) setMemory(of *reader, peak int64) {
	for e, runs := range r {
		for i := 0; e.reader == of && i < len(runs); i++ {
			runs[i].memory = peak
		}
	}
}
