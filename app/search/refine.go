package search

import (
	"slices"
	"strings"

	"kafseek/app/ui"
	"kafseek/shared/query"
	"kafseek/shared/record"
)

// refine filters the loaded rows. It runs wholly in the browser, and nothing of it is ever sent.
type refine struct {
	text  string
	regex bool

	query   *query.Query   // nil when there is nothing to filter by
	groups  []*query.Field // its named groups, which are columns
	mistake *ui.Mistake    // in text; query is then the last good one

	checked int   // how many rows have been looked at
	matches []int // which of them matched
	inPart  int   // how many of them were cut, so that a match may lie in the rest

	room []byte // for the row being checked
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
	r.query, r.groups, r.mistake = q, q.Groups(), nil
	r.groups = r.groups[:min(len(r.groups), mostColumns)]
	r.restart()
}

func (r *refine) restart() { r.checked, r.matches, r.inPart = 0, nil, 0 }

// behind reports whether some of the rows are yet to be checked.
func (r *refine) behind(rows []*record.Hit) bool { return r.query != nil && r.checked < len(rows) }

// check looks at the next row, and returns it.
func (r *refine) check(rows []*record.Hit) *record.Hit {
	hit := rows[r.checked]
	if whole := hit.RecordIn(&r.room); r.query.Match(&whole) {
		r.matches = append(r.matches, r.checked)
	}
	if hit.Truncated() {
		r.inPart++
	}
	r.checked++
	return hit
}

// forget is told of the first rows before they are dropped.
func (r *refine) forget(gone []*record.Hit) {
	for _, hit := range gone[:min(len(gone), r.checked)] {
		if hit.Truncated() {
			r.inPart--
		}
	}
	kept, _ := slices.BinarySearch(r.matches, len(gone))
	r.matches, r.checked = slices.Delete(r.matches, 0, kept), max(r.checked-len(gone), 0)
	for i := range r.matches {
		r.matches[i] -= len(gone)
	}
}
