package report

import (
	"slices"
	"time"

	"kafseek/shared/amount"
	"kafseek/shared/wire"
)

// Note is one thing to know about a search, in whole sentences on one line.
type Note struct {
	Text string
	// Warning marks what could hide a hit however far the search is continued.
	Warning bool
}

// Notes gives the detail behind Headline, warnings first, with times in loc.
// However many partitions there are, the notes are few and short.
func Notes(s *wire.Summary, loc *time.Location) []Note {
	return slices.Concat(
		errorNotes(s), gapNotes(s), hiddenNotes(s), undecodedNotes(s),
		tailNotes(s), loweredNotes(s), readSinceNotes(s, loc),
	)
}

func errorNotes(s *wire.Summary) []Note {
	var c causes
	for _, p := range s.Partitions {
		if failed(p) {
			c.add(p.Error, partitionName(p))
		}
	}
	return c.notes("Could not read ")
}

func gapNotes(s *wire.Summary) []Note {
	var c causes
	for _, p := range s.Partitions {
		for _, gap := range p.Gaps {
			c.add(gap.Reason, spanName(p, gap.Span))
		}
	}
	return c.notes("Passed over ")
}

func hiddenNotes(s *wire.Summary) []Note {
	places := spanNames(s, func(p wire.Coverage) *wire.Span { return p.Hidden })
	if len(places) == 0 {
		return nil
	}
	return []Note{{Warning: true, Text: "An open transaction hides " + someOf(places) +
		". Search again once it has ended, or include uncommitted records."}}
}

func undecodedNotes(s *wire.Summary) []Note {
	if s.Undecoded == 0 {
		return nil
	}
	return []Note{{Warning: true, Text: amount.Plural(s.Undecoded, "record") +
		" could not be decoded, so a match may have been missed."}}
}

func tailNotes(s *wire.Summary) []Note {
	places := spanNames(s, func(p wire.Coverage) *wire.Span { return p.Tail })
	if len(places) == 0 {
		return nil
	}
	return []Note{{Text: "Reading stopped well past the end time, leaving " + someOf(places) +
		". A record that arrived very late could be there; search with no end time to be sure."}}
}

func readSinceNotes(s *wire.Summary, loc *time.Location) []Note {
	if s.ReadSince == nil || s.Complete {
		return nil
	}
	everything := "Everything after "
	if s.Until != nil {
		everything = "Everything in the range after "
	}
	return []Note{{Text: everything + instant(*s.ReadSince, loc) + " was read."}}
}

// spanNames names the span that pick finds in each partition that has one.
func spanNames(s *wire.Summary, pick func(wire.Coverage) *wire.Span) (places []string) {
	for _, p := range s.Partitions {
		if span := pick(p); span != nil && span.Len() > 0 {
			places = append(places, spanName(p, *span))
		}
	}
	return places
}
