package search

import (
	"kafseek/app/client"
	"kafseek/shared/report"
	"kafseek/shared/wire"
)

// phase is how a scan stands.
type phase int

const (
	running phase = iota
	paused        // a page is full
	ended         // it has a summary, and a cursor if something is left
	broken        // it has an error instead
)

// scan is one search with all its pages and continuations.
type scan struct {
	plan
	rows rows

	client  *client.Client
	changed func()

	phase    phase
	id       int64         // the request that is open at the proxy, or 0
	progress wire.Progress // of that request
	earlier  *wire.Summary // of the requests before it
	summary  *wire.Summary // of all, as of the last pause or end
	failure  *wire.Error

	cursor   string
	atCursor wire.Totals // of the open request, when it sent the cursor
}

// startScan sends the search. changed is called after each reply.
func startScan(c *client.Client, p plan, changed func()) *scan {
	s := &scan{plan: p, client: c, changed: changed}
	s.ask(0)
	return s
}

func (s *scan) ask(limit int64) {
	request := s.request
	request.Cursor, request.Limit = s.cursor, max(request.Limit, limit)
	s.phase, s.failure = running, nil
	s.id = s.client.Ask(wire.Request{Type: wire.AskSearch, Search: &request}, s.receive)
}

// unfinished reports whether goOn could bring more.
func (s *scan) unfinished() bool {
	return s.phase == paused || s.phase == broken || s.phase == ended && s.cursor != ""
}

// goOn fetches the next page, or goes on from the cursor with a hit limit of at least limit.
func (s *scan) goOn(limit int64) {
	switch {
	case !s.unfinished() || s.rows.full():
	case s.id != 0:
		s.phase = running
		s.client.More(s.id)
	default:
		if s.cursor == "" {
			// Starting again may find newer records, which must not land below the old rows.
			s.rows, s.earlier, s.summary = rows{}, nil, nil
		}
		s.ask(limit)
	}
}

func (s *scan) cancel() {
	if s.phase == running {
		s.client.Cancel(s.id)
	}
}

// drop ends the scan without waiting to hear how far it got.
func (s *scan) drop() { s.client.Drop(s.id) }

func (s *scan) receive(reply wire.Reply) {
	switch {
	case reply.Type == wire.SayHits:
		s.rows.add(reply.Hits)
	case reply.Progress != nil:
		s.progress = *reply.Progress
		if reply.Progress.Cursor != "" {
			s.cursor, s.atCursor = reply.Progress.Cursor, reply.Progress.Totals
		}
	case reply.Summary != nil:
		s.summary = report.Merge(s.earlier, reply.Summary)
		s.phase, s.progress.Totals = paused, reply.Summary.Totals
		s.cursor, s.atCursor = reply.Summary.Cursor, reply.Summary.Totals
		if reply.Type == wire.SaySummary {
			s.phase = ended
			s.closeRequest()
		}
	case reply.Error != nil:
		s.fail(reply.Error)
	}
	s.changed()
}

func (s *scan) fail(err *wire.Error) {
	s.closeRequest()
	if err.Code == wire.BadCursor {
		s.cursor = ""
	}
	// A paused search has lost nothing with its socket: its cursor stands at the end of the page.
	if s.phase != paused || s.cursor == "" {
		s.phase, s.failure = broken, err
	}
}

// closeRequest counts the open request as far as the cursor. What lies beyond is read again.
func (s *scan) closeRequest() {
	s.earlier = report.Merge(s.earlier, &wire.Summary{Totals: s.atCursor})
	s.id, s.progress, s.atCursor = 0, wire.Progress{}, wire.Totals{}
}

// totals are those of all requests so far.
func (s *scan) totals() wire.Totals {
	totals := report.Merge(s.earlier, &wire.Summary{Totals: s.progress.Totals}).Totals
	totals.Hits = int64(len(s.rows.all))
	return totals
}

// begun reports whether the scan has anything to show or to go on from.
func (s *scan) begun() bool { return len(s.rows.all) > 0 || s.cursor != "" }
