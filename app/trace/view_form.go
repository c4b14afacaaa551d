package trace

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

func (p *Page) formView() g.Node {
	run := ui.Button("run", "primary", h.ID("run"), g.Text("Trace"))
	if p.run != nil && p.run.running {
		run = ui.Button("cancel", "", h.ID("run"), g.Text("Cancel"))
	}
	return g.Group{
		h.Div(h.ID("trace-ask"), h.Class("form-row"),
			h.Div(h.ID("trace-ids"), h.Class("field"), h.Label(h.For(idInput), g.Text("Id")),
				p.input(idInput, p.form.id, h.Placeholder("An order number, a trace header, a key…"), h.EnterKeyHint("go")),
				g.Map(p.form.others, idChip)),
			p.pipelineView(), g.Iff(p.pipeline() == "", func() g.Node { return p.picker.View(p.wrong(ui.PickerInput)) }), run),
		h.Div(h.ID("trace-range"), h.Class("form-row"), p.rangeView(), p.optionsButton()),
		g.Iff(p.optionsOpen, p.optionsView),
		g.Iff(p.mistake != nil, func() g.Node { return h.Div(h.ID("trace-mistake"), ui.Notice(ui.Failure, p.mistake.message)) }),
	}
}

func (p *Page) wrong(field string) bool { return p.mistake != nil && p.mistake.field == field }

func (p *Page) validity(field string) g.Node {
	return g.If(p.wrong(field), g.Group{ui.AriaFlag("invalid", true), h.Aria("describedby", "trace-mistake")})
}

func (p *Page) input(id, value string, attributes ...g.Node) g.Node {
	return ui.TextInput(id, value, g.Group(attributes), p.validity(id))
}

func idChip(id string) g.Node {
	return h.Span(h.Class("chip"), h.Span(h.Title(id), g.Text(id)),
		h.Button(h.Type("button"), h.Aria("label", "Remove "+id), page.On(page.Click, "drop-id"), page.Value(id), ui.IconClose))
}

// pipelineView chooses between the declared pipelines and topics. With none declared, there is no choice.
func (p *Page) pipelineView() g.Node {
	chosen, listed := p.pipeline(), false
	option := func(value, label string) g.Node {
		return h.Option(h.Value(value), g.If(value == chosen, h.Selected()), g.Text(label))
	}
	var options g.Group
	for _, pipeline := range p.env.Client.Hello().Pipelines {
		options, listed = append(options, option(pipeline.Name, "Pipeline "+pipeline.Name)), listed || pipeline.Name == chosen
	}
	if chosen != "" && !listed {
		options = append(options, option(chosen, "Pipeline "+chosen))
	}
	return g.If(len(options) > 0, h.Span(h.ID("pipeline-field"), h.Class("select"),
		h.Select(h.ID("pipeline"), h.Aria("label", "Where to look"), page.On(page.Input, "pipeline"), p.validity("pipeline"),
			options, option("", "Topics of my choice")), ui.IconDown))
}

func (p *Page) rangeView() g.Node {
	usual, now := p.env.Client.Hello().Since, p.env.Browser.Now()
	since := cmp.Or(strings.TrimSpace(p.form.since), usual)
	timeField := func(id, label, value, placeholder string) g.Node {
		return h.Div(h.Class("field time"), h.Label(h.For(id), g.Text(label)), p.input(id, value, h.Placeholder(placeholder),
			h.Title("15m, 14:14, 2026-03-10 14:14:05, RFC 3339, epoch milliseconds, beginning or now")))
	}
	return g.Group{
		h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", "Time range"), g.Map([]string{"15m", "1h", "6h", "24h", "7d", beginning}, func(preset string) g.Node {
			return ui.Button("preset", "quiet", page.Value(preset), ui.AriaFlag("pressed", since == preset && p.form.until == ""),
				g.Text(strings.Replace(preset, beginning, "All", 1)))
		})),
		timeField("since", "From", p.form.since, usual+" ago"),
		timeField("until", "To", p.form.until, "now"),
		h.Span(h.Class("zone"), h.Title("Times are read and shown in this zone, now "+when.Zone(now)), ui.IconClock, g.Text(now.Location().String())),
	}
}

func (p *Page) optionsButton() g.Node {
	set := 0
	for _, option := range p.form.options() {
		if strings.TrimSpace(*option.value) != "" {
			set++
		}
	}
	return ui.Button("options", "", h.ID("options-button"), ui.AriaFlag("expanded", p.optionsOpen), g.Text("Caps and watch"),
		g.If(set > 0, h.Span(h.Class("count"), g.Text(strconv.Itoa(set)))), ui.IconDown)
}

func (p *Page) optionsView() g.Node {
	usual := p.env.Client.Hello().Defaults
	hints := map[string][2]string{
		"limit":   {amount.Count(usual.Limit), "Sightings, over all topics"},
		"scanCap": {amount.Count(usual.ScanCap), "Records read"},
		"byteCap": {amount.Size(usual.ByteCap), "Bytes fetched"},
		"timeout": {amount.Duration(usual.Timeout()), "Time spent reading"},
		"watch":   {amount.Duration(wire.DefaultWatch), "How long a commit must stand still"},
	}
	var options g.Group
	for _, option := range p.form.options() {
		options = append(options, h.Div(h.Class("option"), h.Label(h.For(option.name), g.Text(option.label)),
			h.Div(h.Class("field"), p.input(option.name, *option.value, h.Placeholder(hints[option.name][0]))),
			h.Small(g.Text(hints[option.name][1]))))
	}
	return h.Div(h.ID("options"), options)
}
