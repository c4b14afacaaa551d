package server

import (
	"context"
	"time"

	"kafseek/proxy/scan"
	"kafseek/shared/wire"
)

// rowPreview is the most of a value that a search's hit carries.
const rowPreview = 16 << 10

// search sends a page each time the client asks for one.
func (s *view) search(ctx context.Context, x *exchange) wire.Reply {
	if x.Search == nil {
		return failure(wire.Errorf(wire.BadRequest, `a search request needs a "search" object`))
	}
	search, err := s.scanner.Prepare(*x.Search, scan.Options{Now: time.Now().UTC(), Preview: rowPreview})
	if err != nil {
		return failure(err)
	}
	for {
		var summary wire.Summary
		page := &page{id: x.ID}
		page.stream(x.conn, func() {
			summary, err = search.Fill(ctx, scan.Page{Hits: pageHits, Take: page.take, Progress: page.progress})
		})
		if err != nil {
			return failure(err)
		}
		if summary.Stop != wire.StopPage {
			return wire.Reply{Type: wire.SaySummary, Summary: &summary}
		}
		x.conn.send(wire.Reply{Type: wire.SayPaused, ID: x.ID, Summary: &summary})
		select {
		case <-x.more:
		case <-ctx.Done():
			return wire.Reply{Type: wire.SaySummary, Summary: new(search.Cancelled())}
		}
	}
}
