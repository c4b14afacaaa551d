package cli

import (
	"kafseek/shared/export"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// jsonResults prints JSON Lines.
type jsonResults struct{ *invocation }

func (r jsonResults) hit(hit *record.Hit, link string) { jsonLine(r.out, export.Line(hit, link)) }

func (jsonResults) progress(wire.Progress) {}

func (r jsonResults) summary(summary *wire.Summary) {
	jsonLine(r.out, struct {
		Type string `json:"type"`
		*wire.Summary
	}{"summary", summary})
}

func (r jsonResults) missing(missing *wire.Missing) {
	jsonLine(r.out, struct {
		Type string `json:"type"`
		*wire.Missing
	}{"missing", missing})
}
