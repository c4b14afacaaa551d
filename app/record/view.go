package record

import (
	"fmt"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/query"
	"kafseek/shared/record"
	"kafseek/shared/when"
	"kafseek/shared/wire"
)

// View draws the panel into the element with the given id.
func (p *Panel) View(id string) page.Region {
	if p.drawn.ID != id {
		// The id of the body changes with the record, so that each starts at its top.
		bodyID := fmt.Sprintf("record:%s/%d/%d", p.at.Topic, p.at.Partition, p.at.Offset)
		p.drawn = page.Draw(id, p.head(), h.Div(h.ID(bodyID), h.Class("record-body"), h.TabIndex("0"),
			h.Role("group"), h.Aria("label", "Content of the record"), p.body()))
	}
	return p.drawn
}

func (p *Panel) head() g.Node {
	return h.Div(h.Class("record-head"),
		h.H2(h.Span(g.Text(p.at.Topic)), h.Small(g.Textf("/%d@%d", p.at.Partition, p.at.Offset))),
		ui.Button("copy-record-link", "small", ui.IconLink, g.Text("Copy link")),
		g.If(p.beside, g.Group{
			h.A(h.Class("button quiet square"), h.Href(Link(p.at)), h.Aria("label", "Open as a page"), h.Title("Open as a page"), ui.IconExpand),
			ui.IconButton(CloseEvent, "Close the record", ui.IconClose),
		}))
}

func (p *Panel) body() g.Node {
	retry := ui.Button("fetch-record", "", g.Text("Retry"))
	switch {
	case p.hit != nil:
		r := p.hit.Record()
		return g.Group{
			p.facts(), p.cutNotice(),
			p.section("Key", p.hit.Key, r.Key, query.Place{Kind: query.Key}),
			p.headers(r.Headers),
			p.section("Value", p.hit.Value, r.Value, query.Place{Kind: query.Value}),
		}
	case p.missing != nil:
		return ui.Blank(ui.Warning, absenceTitle(p.missing.Reason), p.missing.Message)
	case p.failure != nil && p.failure.Code == wire.NoSuchTopic:
		return ui.Blank(ui.Failure, "No such topic", p.failure.Message, retry)
	case p.failure != nil:
		return ui.Blank(ui.Failure, "The record could not be fetched", p.failure.Message, retry)
	}
	return ui.Blank(ui.Busy, "Fetching the record…", "")
}

func absenceTitle(reason wire.Absence) string {
	switch reason {
	case wire.Deleted:
		return "This record has been deleted"
	case wire.Compacted:
		return "This record was compacted away"
	case wire.Marker:
		return "This offset is a transaction marker"
	case wire.NotWritten:
		return "This offset is not written yet"
	case wire.Recreated:
		return "The topic was deleted and made again"
	case wire.Unreadable:
		return "This record cannot be read"
	}
	return "There is no record at this offset"
}

func (p *Panel) facts() g.Node {
	fact := func(name string, value ...g.Node) g.Node { return h.Div(h.Dt(g.Text(name)), h.Dd(value...)) }
	return h.Dl(h.Class("facts"),
		fact("Time", p.timestamp()),
		fact("Partition", g.Text(strconv.Itoa(int(p.hit.Partition)))),
		fact("Offset", g.Text(strconv.FormatInt(p.hit.Offset, 10))),
		g.If(len(p.hit.Flags()) > 0, fact("State", ui.Flags(p.hit))))
}

func (p *Panel) timestamp() g.Node {
	at := p.hit.Timestamp
	switch {
	case at == nil:
		return ui.NoTimestamp()
	case !at.Dated():
		return g.Text(at.String() + " (too large to be milliseconds)")
	}
	return h.Time(h.DateTime(at.String()), h.Title(at.String()), g.Text(when.Format(at.Time().In(p.env.Browser.Now().Location()))))
}

func (p *Panel) cutNotice() g.Node {
	load := ui.Button("fetch-record", "small", g.Text("Load all"))
	switch {
	case !p.hit.Truncated():
		return nil
	case p.request != 0:
		return ui.Notice(ui.Busy, "Loading the whole record…")
	case p.missing != nil:
		return ui.Notice(ui.Warning, "The rest cannot be loaded. "+ui.Sentence(p.missing.Message))
	case p.failure != nil:
		return ui.Notice(ui.Failure, p.failure.Message, load)
	}
	return ui.Notice(ui.Warning, "This record is large, so only part of it is shown.", load)
}

func (p *Panel) section(name string, field *record.Field, part record.Part, place query.Place) g.Node {
	return h.Section(h.Data("part", name),
		h.Div(h.Class("part-head"), h.H3(g.Text(name)), h.Small(g.Text(describe(field))), copyButton(name, "Copy "+strings.ToLower(name), field)),
		h.Div(h.Class("content"), p.content(field, part, p.marks.In(place, part, mostMarks)),
			g.If(field == nil && place.Kind == query.Value, h.Small(g.Text(" A tombstone: on a compacted topic it deletes the key.")))))
}

func (p *Panel) headers(headers []record.Header) g.Node {
	var rows g.Group
	for i, header := range headers {
		field := p.hit.Headers[i].Value
		inName, inValue := p.marks.InHeader(header, mostMarks)
		rows = append(rows, h.Tr(
			h.Th(h.Scope("row"), ui.Name(header.Name, inName)),
			h.Td(p.content(field, header.Value, inValue)),
			h.Td(copyButton(strconv.Itoa(i), "Copy header "+p.hit.Headers[i].Name, field))))
	}
	count := amount.Count(int64(len(headers)))
	if p.hit.MoreHeaders > 0 {
		count += " of " + amount.Count(int64(len(headers)+p.hit.MoreHeaders))
	} else if len(headers) == 0 {
		count = "none"
	}
	return h.Section(h.Data("part", "Headers"),
		h.Div(h.Class("part-head"), h.H3(g.Text("Headers")), h.Small(g.Text(count))),
		g.If(len(rows) > 0, h.Div(h.Class("content headers"), h.Table(h.TBody(rows)))))
}

func copyButton(which, label string, field *record.Field) g.Node {
	return g.If(field != nil && field.Size > 0, ui.IconButton("copy-field", label, ui.IconCopy, page.Value(which)))
}

func describe(field *record.Field) string {
	if field == nil {
		return ""
	}
	text := string(field.Format) + " · " + amount.Size(int64(field.Size))
	if field.Truncated {
		text += " · truncated, shown from byte " + amount.Count(int64(field.Start))
	}
	return text
}
