package main

import (
	"context"
	"fmt"
	"log"
	"strconv"
)

// query is a text to search for in a data set of some size.
type query struct {
	name string
	text func(records int) string
	hits int
}

var queries = []query{
	{"one id", func(records int) string { return orderID(records / 2) }, 1},
	{"absent id", orderID, 0},
}

// firstRecords is how many records a first glance at a topic asks for.
const firstRecords = 10

// result is all that was measured on one data set.
type result struct {
	topic          string
	stored         int64
	races          []race
	newest, oldest int64 // bytes fetched for the first records in that order
}

// race is one query's timed runs, indexed by peer and then by round.
type race struct {
	query query
	runs  [][]usage
}

func (b bench) measure(ctx context.Context, r *result) (err error) {
	for _, q := range queries {
		log.Printf("Searching %s for %s", r.topic, q.text(b.records))
		runs, err := b.race(ctx, r.topic, q, peers)
		if err != nil {
			return err
		}
		r.races = append(r.races, race{q, runs})
	}
	if r.newest, err = b.glance(ctx, r.topic, "newest"); err != nil {
		return err
	}
	r.oldest, err = b.glance(ctx, r.topic, "oldest")
	return err
}

// race has the peers take turns, each round led by another, so that a change in
// the machine's load falls on all alike. Round 0 warms the broker and is not kept.
func (b bench) race(ctx context.Context, topic string, q query, peers []peer) ([][]usage, error) {
	runs := make([][]usage, len(peers))
	for round := range b.rounds + 1 {
		for turn := range peers {
			i := (round + turn) % len(peers)
			used, err := b.timeOne(ctx, topic, q, peers[i])
			if err != nil {
				return nil, fmt.Errorf("%s, searching for %s: %w", peers[i].name, q.name, err)
			}
			if round > 0 {
				runs[i] = append(runs[i], used)
			}
		}
	}
	return runs, nil
}

func (b bench) timeOne(ctx context.Context, topic string, q query, p peer) (usage, error) {
	output, used, err := runPipeline(ctx, p.pipeline(b, topic, q.text(b.records))...)
	if err != nil {
		return used, err
	}
	hits, err := p.hits(b, output)
	if err == nil && hits != q.hits {
		err = fmt.Errorf("it found %d hits, not %d", hits, q.hits)
	}
	return used, err
}

// glance gives the bytes that Kafseek fetches to show the first few records.
func (b bench) glance(ctx context.Context, topic, order string) (int64, error) {
	output, _, err := runPipeline(ctx, b.search("--limit", strconv.Itoa(firstRecords), "--order", order, topic))
	if err != nil {
		return 0, err
	}
	hits, summary, err := readSearch(output)
	if err == nil && hits != firstRecords {
		err = fmt.Errorf("kafseek gave %d of the %d %s records", hits, firstRecords, order)
	}
	return summary.FetchedBytes, err
}
