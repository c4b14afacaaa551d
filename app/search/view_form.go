package search

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/when"
	"kafseek/shared/wire"
)

type preset struct{ since, label, words string }

var presets = []preset{
	{"15m", "15m", "the last 15 minutes"},
	{"1h", "1h", "the last hour"},
	{"6h", "6h", "the last 6 hours"},
	{"24h", "24h", "the last 24 hours"},
	{"7d", "7d", "the last 7 days"},
	{beginning, "All", "all time"},
}

const timeHint = "15m, 2h, 7d, 14:14, 2026-03-10 14:14:05, RFC 3339, epoch milliseconds, beginning or now"

func (p *Page) formView() g.Node {
	return g.Group{
		h.Div(h.ID("ask"), h.Class("form-row"), p.picker.View(p.wrong(ui.PickerInput)), p.queryView(), p.runButton()),
		h.Div(h.ID("range"), h.Class("form-row"), p.rangeView(), p.orderView(), p.optionsButton()),
		g.Iff(p.optionsOpen, p.optionsView),
		mistakeView(p.mistake),
	}
}

func (p *Page) wrong(field string) bool { return p.mistake != nil && p.mistake.field == field }

func (p *Page) input(id, value string, attributes ...g.Node) g.Node {
	return ui.TextInput(id, value, g.Group(attributes), g.If(p.wrong(id), invalid(id)))
}

func invalid(field string) g.Node {
	return g.Group{ui.AriaFlag("invalid", true), h.Aria("describedby", field+"-mistake")}
}

func mistakeView(m *mistake) g.Node {
	switch {
	case m == nil:
		return nil
	case m.span != nil:
		return ui.Fault(m.field+"-mistake", m.text, m.span.From, m.span.To, m.message)
	}
	return h.Div(h.ID(m.field+"-mistake"), ui.Notice(ui.Failure, m.message))
}

func (p *Page) queryView() g.Node {
	return h.Div(h.ID("query"), h.Class("field"),
		ui.IconSearch,
		p.input(queryInput, p.form.query, h.Aria("label", "Query"), h.EnterKeyHint("search"),
			h.Placeholder(`An id, "a phrase", /regex/, key=… or nothing`)),
		ui.Checkbox("case", "Match case", "Tell capitals from small letters, in Refine too", p.form.matchCase),
		ui.Checkbox("fixed", "Plain text", "Take the whole query as text, with no operators", p.form.fixed))
}

func (p *Page) runButton() g.Node {
	if p.running() {
		return ui.Button("cancel", "", h.ID("run"), g.Text("Cancel"))
	}
	return ui.Button("run", "primary", h.ID("run"), g.Text("Run"))
}

func (p *Page) rangeView() g.Node {
	defaultSince, now := p.env.Client.Hello().Since, p.env.Browser.Now()
	since := cmp.Or(strings.TrimSpace(p.form.since), defaultSince)
	timeField := func(id, label, value, placeholder string) g.Node {
		return h.Div(h.Class("field time"), h.Label(h.For(id), g.Text(label)), p.input(id, value, h.Placeholder(placeholder), h.Title(timeHint)))
	}
	return g.Group{
		h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", "Time range"), g.Map(presets, func(r preset) g.Node {
			return ui.Button("preset", "quiet", page.Value(r.since), h.Title("Search "+r.words),
				ui.AriaFlag("pressed", since == r.since && p.form.until == ""), g.Text(r.label))
		})),
		timeField("since", "From", p.form.since, defaultSince+" ago"),
		timeField("until", "To", p.form.until, "now"),
		h.Span(h.Class("zone"), h.Title("Times are read and shown in this browser's zone, now "+when.Zone(now)), ui.IconClock, g.Text(now.Location().String())),
	}
}

func (p *Page) orderView() g.Node {
	option := func(value, label string, selected bool) g.Node {
		return h.Option(h.Value(value), g.If(selected, h.Selected()), g.Text(label))
	}
	oldest := p.form.order == string(wire.Oldest)
	odd := !oldest && p.form.order != "" && p.form.order != string(wire.Newest)
	return h.Span(h.ID("order-field"), h.Class("select"), h.Select(h.ID("order"), h.Aria("label", "Order"), page.On(page.Input, "order"), g.If(p.wrong("order"), invalid("order")),
		option("", "Newest first", !oldest && !odd), option(string(wire.Oldest), "Oldest first", oldest),
		g.If(odd, option(p.form.order, "Choose an order", true))), ui.IconDown)
}

func (p *Page) optionsButton() g.Node {
	set := 0
	for _, f := range p.form.texts() {
		if optionLabels[f.name] != "" && strings.TrimSpace(*f.value) != "" {
			set++
		}
	}
	if p.form.uncommitted {
		set++
	}
	return ui.Button("options", "", h.ID("options-button"), ui.AriaFlag("expanded", p.optionsOpen), g.Text("Caps and more"),
		g.If(set > 0, h.Span(h.Class("count"), h.Title(strconv.Itoa(set)+" set"), g.Text(strconv.Itoa(set)))), ui.IconDown)
}

func (p *Page) optionsView() g.Node {
	hello := p.env.Client.Hello()
	usual, most := hello.Defaults, hello.Ceilings
	option := func(id, value, placeholder, hint string) g.Node {
		return h.Div(h.Class("option"), h.Label(h.For(id), g.Text(optionLabels[id])),
			h.Div(h.Class("field"), p.input(id, value, h.Placeholder(placeholder))), h.Small(g.Text(hint)))
	}
	upTo := func(what, ceiling string) string {
		if most == (wire.Caps{}) {
			return what
		}
		return what + ", up to " + ceiling
	}
	return h.Div(h.ID("options"),
		option("limit", p.form.limit, amount.Count(usual.Limit), upTo("Hits", amount.Count(most.Limit))),
		option("scanCap", p.form.scanCap, amount.Count(usual.ScanCap), upTo("Records read", amount.Count(most.ScanCap))),
		option("byteCap", p.form.byteCap, amount.Size(usual.ByteCap), upTo("Bytes fetched", amount.Size(most.ByteCap))),
		option("timeout", p.form.timeout, amount.Duration(usual.Timeout()), upTo("Time", amount.Duration(most.Timeout()))),
		option("late", p.form.late, "2 min", `How far to read past To, or "all"`),
		h.Div(h.Class("option"), h.Span(g.Text("Transactions")),
			ui.Checkbox("uncommitted", "Uncommitted records", "Also search aborted and open transactions", p.form.uncommitted),
			h.Small(g.Text("Aborted and pending ones too"))))
}
