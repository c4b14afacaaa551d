package search

import (
	"strings"

	"kafseek/shared/query"
	"kafseek/shared/record"
)

// refine filters the loaded rows. It runs wholly in the browser, and nothing of it is ever sent.
type refine struct {
	text  string
	regex bool

	query   *query.Query // nil when there is nothing to filter by
	mistake *mistake     // in text; query is then the last good one

	checked int   // how many rows have been looked at
	matches []int // which of them matched
	inPart  int   // how many of them were cut, so that a match may lie in the rest
}

func (r *refine) compile(matchCase bool) {
	var q *query.Query
	if strings.TrimSpace(r.text) != "" {
		var err error
		if q, err = query.Compile(r.text, query.Options{CaseSensitive: matchCase, Regex: r.regex}); err != nil {
			r.mistake = queryMistake(refineInput, r.text, err)
			return
		}
	}
	r.query, r.mistake = q, nil
	r.restart()
}

func (r *refine) restart() { r.checked, r.matches, r.inPart = 0, nil, 0 }

// behind reports whether some of the rows are yet to be checked.
func (r *refine) behind(rows []*record.Hit) bool { return r.query != nil && r.checked < len(rows) }

// check goes through the rows until it has caught up or its time is up.
func (r *refine) check(rows []*record.Hit, timeIsUp func() bool) {
	// Asking the browser for the time costs as much as checking a small row.
	const bytesBetweenLooks = 4 << 10
	for bytes := 0; r.behind(rows); {
		hit := rows[r.checked]
		if whole := hit.Record(); r.query.Match(&whole) {
			r.matches = append(r.matches, r.checked)
		}
		if hit.Truncated() {
			r.inPart++
		}
		r.checked++
		if bytes += hit.Weight(); bytes >= bytesBetweenLooks {
			if bytes = 0; timeIsUp() {
				return
			}
		}
	}
}
