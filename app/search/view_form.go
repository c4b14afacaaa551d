package search

import (
	"fmt"
	"slices"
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

const timeHint = "15m, 2h, 7d, 14:14, 2026-03-10 14:14:05, RFC 3339, epoch milliseconds, beginning or now. A pasted time becomes five minutes either side."

func (p *Page) formView() g.Node {
	return g.Group{
		h.Div(h.ID("ask"), h.Class("form-row"), p.picker.View(p.wrong(ui.PickerInput)), p.queryView(), p.runButton(), p.saved.View()),
		h.Div(h.ID("range"), h.Class("form-row"), p.presetsView(), p.rangeView(), g.If(!p.form.live, p.orderView()), p.optionsButton()),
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
	completing, suggestions := p.suggestions.View()
	return h.Div(h.ID("query"), h.Class("field"),
		ui.IconSearch,
		p.input(queryInput, p.form.query, h.Aria("label", "Query"), h.EnterKeyHint("search"), completing,
			h.Placeholder(`An id, "a phrase", /regex/, .field=… or nothing`)),
		g.If(p.namesKey(), h.Span(h.ID("key-check"),
			ui.Checkbox("keyPartition", "Only its partition", "Read only where the usual producers send this key, and leave the rest unread", p.form.keyPartition))),
		ui.Checkbox("case", "Match case", "Tell capitals from small letters, in Refine too", p.form.matchCase),
		ui.Checkbox("fixed", "Plain text", "Take the whole query as text, with no operators", p.form.fixed),
		suggestions)
}

func (p *Page) runButton() g.Node {
	switch {
	case p.running() && p.live():
		return ui.Button("cancel", "", h.ID("run"), g.Text("Stop"))
	case p.running():
		return ui.Button("cancel", "", h.ID("run"), g.Text("Cancel"))
	}
	return ui.Button("run", "primary", h.ID("run"), g.Text("Run"))
}

func (p *Page) presetsView() g.Node {
	since := p.form.start(p.env.Client.Hello().Since)
	return h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", "Time range"),
		g.Map(presets, func(r preset) g.Node {
			return ui.Button("preset", "quiet", page.Value(r.since), h.Title("Search "+r.words),
				ui.AriaFlag("pressed", since == r.since && p.form.until == "" && !p.form.live), g.Text(r.label))
		}),
		ui.Button("live", "quiet", h.Title("Follow what is written from now on"), ui.AriaFlag("pressed", p.form.live), g.Text("Live")))
}

func (p *Page) rangeView() g.Node {
	now := p.env.Browser.Now()
	zone := h.Span(h.ID("zone"), h.Class("zone"), h.Title("Times are read and shown in this zone, now "+when.Zone(now)), ui.IconClock, g.Text(now.Location().String()))
	if p.form.live {
		return g.Group{h.Span(h.ID("live-hint"), g.Text("From now on, the latest on top")), zone}
	}
	timeField := func(id, label, value, placeholder string) g.Node {
		return h.Div(h.ID(id+"-field"), h.Class("field time"), h.Label(h.For(id), g.Text(label)), p.input(id, value, h.Placeholder(placeholder), h.Title(timeHint)))
	}
	start := p.env.Client.Hello().Since + " ago"
	if p.form.byOffset() {
		start = "any time"
	}
	return g.Group{timeField("since", "From", p.form.since, start), timeField("until", "To", p.form.until, "now"), zone}
}

// choice is a value and its label.
type choice [2]string

// selectView shows a value that is none of the choices too, as a link can bring one.
func (p *Page) selectView(id, label, value string, choices []choice) g.Node {
	if !slices.ContainsFunc(choices, func(c choice) bool { return c[0] == value }) {
		choices = append(choices, choice{value, fmt.Sprintf("%.20q", value)})
	}
	return h.Span(h.ID(id+"-field"), h.Class("select"),
		h.Select(h.ID(id), h.Aria("label", label), page.On(page.Input, id), g.If(p.wrong(id), invalid(id)), g.Map(choices, func(c choice) g.Node {
			return h.Option(h.Value(c[0]), g.If(c[0] == value, h.Selected()), g.Text(c[1]))
		})), ui.IconDown)
}

func (p *Page) orderView() g.Node {
	// The usual order is left out of the link.
	spell := func(order wire.Order) string {
		if order == p.form.usualOrder() {
			return ""
		}
		return string(order)
	}
	return p.selectView("order", "Order", spell(wire.Order(p.form.order)), []choice{{spell(wire.Newest), "Newest first"}, {spell(wire.Oldest), "Oldest first"}})
}

func (p *Page) formatView(id, value string) g.Node {
	choices := []choice{{"", "Automatic"}}
	for _, name := range p.env.Client.Hello().Formats {
		if name != "auto" {
			choices = append(choices, choice{name, name})
		}
	}
	return h.Div(h.ID(id+"-option"), h.Class("option"), h.Label(h.For(id), g.Text(optionLabels[id])), p.selectView(id, optionLabels[id], value, choices))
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
		return h.Div(h.ID(id+"-option"), h.Class("option"), h.Label(h.For(id), g.Text(optionLabels[id])),
			h.Div(h.Class("field"), p.input(id, value, h.Placeholder(placeholder))), h.Small(g.Text(hint)))
	}
	upTo := func(what, ceiling string) string {
		if most == (wire.Caps{}) {
			return what
		}
		return what + ", up to " + ceiling
	}
	bounds := g.Group{
		option("limit", p.form.limit, amount.Count(usual.Limit), upTo("Hits", amount.Count(most.Limit))),
		option("scanCap", p.form.scanCap, amount.Count(usual.ScanCap), upTo("Records read", amount.Count(most.ScanCap))),
		option("byteCap", p.form.byteCap, amount.Size(usual.ByteCap), upTo("Bytes fetched", amount.Size(most.ByteCap))),
		option("timeout", p.form.timeout, amount.Duration(usual.Timeout()), upTo("Time", amount.Duration(most.Timeout()))),
		option("late", p.form.late, "2 min", `How far to read past To, or "all"`),
	}
	offsets := g.Group{option("offset", p.form.offset, "any", "In each partition"), option("untilOffset", p.form.untilOffset, "any", "In each partition")}
	return h.Div(h.ID("options"), g.If(!p.form.live, bounds),
		h.Div(h.ID("uncommitted-option"), h.Class("option"), h.Span(g.Text("Transactions")),
			ui.Checkbox("uncommitted", "Uncommitted records", "Also search aborted and open transactions", p.form.uncommitted),
			h.Small(g.Text("Aborted and pending ones too"))),
		g.If(!p.form.live, offsets),
		option("partitions", p.form.partitions, "all", "Such as 0, 3, 8-11"),
		p.formatView("keyFormat", p.form.keyFormat), p.formatView("valueFormat", p.form.valueFormat))
}
