// Package record shows one record, in a panel beside a list or as a page of its own.
package record

import (
	"slices"
	"strconv"

	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// CloseEvent is the name of the click on a side panel's close button. It is
// left to the page that holds the panel.
const CloseEvent = "close-record"

// Panel is the state of the record on show.
type Panel struct {
	env     page.Env
	beside  bool // it stands beside a list, and can be closed
	actions Actions
	formats wire.Formats

	open    bool
	at      wire.Get
	hit     *record.Hit
	missing *wire.Missing
	failure *wire.Error
	request int64 // the open get, or 0
	marks   ui.Marks

	// drawn is kept because a large value is slow to paint. Whatever changes the state clears it.
	drawn page.Region
}

// NewPanel makes a closed side panel.
func NewPanel(env page.Env) *Panel { return &Panel{env: env, beside: true} }

// At is the address of the record on show, if the panel is open.
func (p *Panel) At() (at wire.Get, open bool) { return p.at, p.open }

// Show opens a hit that is already at hand, which needs no connection.
func (p *Panel) Show(hit *record.Hit) {
	p.Close()
	p.open, p.at, p.hit = true, Address(hit), hit
}

// Fetch opens the record at an address.
func (p *Panel) Fetch(at wire.Get) {
	p.Close()
	p.open, p.at = true, at
	p.get()
}

// Close forgets the record.
func (p *Panel) Close() {
	p.env.Client.Drop(p.request)
	*p = Panel{env: p.env, beside: p.beside, marks: p.marks, actions: p.actions, formats: p.formats}
}

// Mark sets what is highlighted.
func (p *Panel) Mark(marks ui.Marks) {
	if !slices.Equal(marks, p.marks) {
		p.marks, p.drawn = marks, page.Region{}
	}
}

func (p *Panel) get() {
	p.env.Client.Drop(p.request)
	get := p.at
	get.Whole, get.Formats = p.hit != nil, p.formats
	p.failure, p.drawn = nil, page.Region{}
	p.request = p.env.Client.Ask(wire.Request{Type: wire.AskGet, Get: &get}, p.receive)
}

func (p *Panel) receive(reply wire.Reply) {
	switch {
	case reply.Record != nil:
		p.hit, p.at = reply.Record, Address(reply.Record)
	case reply.Missing != nil:
		p.missing = reply.Missing
	case reply.Error != nil:
		p.failure = reply.Error
	default:
		return
	}
	p.request, p.drawn = 0, page.Region{}
}

// Handle takes the panel's clicks.
func (p *Panel) Handle(e page.Event) bool {
	switch {
	case e.Name == "fetch-record":
		p.get()
	case e.Name == "copy-record-link":
		p.env.Copy("Link", p.env.Browser.URL(Link(p.at)))
	case e.Name == "copy-field" && p.hit != nil:
		p.copyField(e.Value)
	default:
		return false
	}
	return true
}

// copyField copies the "Key", the "Value" or the header with the given index,
// as it is stored and not as it is laid out.
func (p *Panel) copyField(which string) {
	what, field := which, p.hit.Value
	if which == "Key" {
		field = p.hit.Key
	} else if i, err := strconv.Atoi(which); err == nil && i < len(p.hit.Headers) {
		what, field = "Header", p.hit.Headers[i].Value
	}
	if field == nil {
		return
	}
	if field.Truncated {
		what = "Only the part shown was"
	} else if field.Format == record.Binary {
		what += " in hex"
	}
	p.env.Copy(what, field.Text)
}
