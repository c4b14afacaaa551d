package trace

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kafseek/shared/record"
	"kafseek/shared/when"
)

// clock writes a time with its zone, and with its date unless that is today's.
func (e *evidence) clock(millis int64) string {
	if at := record.Instant(millis); !at.Dated() {
		return "timestamp " + at.String()
	}
	t := time.UnixMilli(millis).In(e.now.Location())
	if t.Format(time.DateOnly) == e.now.Format(time.DateOnly) {
		return t.Format(time.TimeOnly) + " " + when.Zone(t)
	}
	return t.Format(time.DateTime) + " " + when.Zone(t)
}

// where says in which topic a sighting is, and since when.
func (e *evidence) where(s *sighting) string {
	if s.Time < 0 {
		return s.Topic + " (with no timestamp)"
	}
	return s.Topic + " at " + e.clock(s.Time)
}

func (e *evidence) reached(s *sighting) string { return "Reached " + e.where(s) + "." }

// askedRange words the range of the first pass.
func (e *evidence) askedRange() string {
	since, until := e.passes[0].Since, e.passes[0].Until
	switch {
	case since == nil && until == nil:
		return "from the beginning"
	case since == nil:
		return "before " + e.clock(int64(*until))
	case until == nil:
		return "since " + e.clock(int64(*since))
	}
	return "between " + e.clock(int64(*since)) + " and " + e.clock(int64(*until))
}

// some joins the first few items with a conjunction, and counts the rest.
func some(items []string, conjunction string) string {
	const most = 4
	items = distinct(items)
	if len(items) > most {
		items = append(items[:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

// distinct drops repeats and keeps the order.
func distinct(items []string) []string {
	kept := []string{}
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
