package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

const refineRows = 10_000

var failures = &query{"`(?i)failed\\|timeout`", func(int) string { return "(?i)failed|timeout" }, refineRows / 20}

// page times Refine against the regexp package in one tab, and weighs the download.
func (b *bench) page(ctx context.Context, out io.Writer) error {
	download, err := downloadSize()
	if err == nil {
		err = b.write(ctx, b.sets.rows)
	}
	if err != nil {
		return err
	}
	t, err := b.openTab(ctx)
	if err != nil {
		return err
	}
	defer t.close()
	if err := b.readyToRefine(ctx, t); err != nil {
		return err
	}
	refine := entry{b.sets.rows, &reader{"Refine", func(_ context.Context, _ *dataSet, text string) (usage, error) {
		return t.call("refine", text)
	}}, failures}
	bare := entry{b.sets.rows, &reader{"bare `regexp`", func(_ context.Context, _ *dataSet, text string) (usage, error) {
		return t.call("bare", text, strconv.Itoa(refineRows))
	}}, failures}
	r, err := race(ctx, []entry{refine, bare}, b.rounds, rest)
	if err != nil {
		return err
	}
	r.report(out, []entry{refine, bare})
	reportTargets(out, []target{
		{"Refine: times as fast as bare `regexp`", atLeast, 20, times, r.ratio(bare, refine, wall)},
		// A browser calls a task long from this time on.
		{"Refine: the longest that a key waits", atMost, (50 * time.Millisecond).Seconds(), seconds, r.median(refine, pause)},
		{"The download, gzipped", atMost, 2_000_000, func(n float64) string { return fmt.Sprintf("%.2f MB", n/1e6) }, float64(download)},
	})
	return nil
}

func (b *bench) readyToRefine(ctx context.Context, t *tab) error {
	if err := b.build(ctx, "bare", "GOOS=js", "GOARCH=wasm"); err != nil {
		return err
	}
	program, err := os.ReadFile(b.program("bare"))
	if err != nil {
		return err
	}
	if _, err := t.call("compile", base64.StdEncoding.EncodeToString(program)); err != nil {
		return err
	}
	link := searchLink(b.sets.rows, url.Values{"limit": {strconv.Itoa(refineRows)}, "regex": {"1"}})
	_, err = t.call("load", link, humanize.Comma(refineRows)+" loaded rows")
	return err
}

// downloadSize adds up the site's compressed files.
func downloadSize() (total int64, err error) {
	files, _ := filepath.Glob("web/built/*.gz") // the pattern is well formed
	if files == nil {
		return 0, fmt.Errorf("web/built is empty; %s", buildIt)
	}
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, nil
}
