package search

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/client"
	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/report"
	"kafseek/shared/when"
	"kafseek/shared/wire"
)

// blankView stands in for a list that has no rows, and says why it has none.
func (p *Page) blankView() g.Node {
	s := p.scan
	switch {
	case p.refine.behind(s.rows.all):
		return ui.Blank(ui.Busy, "Checking the loaded rows…", "")
	case p.hunt.on:
		return ui.Blank(ui.Busy, "Loading more rows through Refine…", "It stops at the first new match, or after "+amount.Count(huntRows)+" rows.")
	case len(s.rows.all) > 0:
		return p.refinedAwayView()
	case s.phase == running:
		return ui.Blank(ui.Busy, "No hits yet", "They appear here as they are found.")
	case s.phase == broken:
		return p.failureView()
	}
	switch report.Judge(s.summary, false) {
	case report.NoHits:
		return ui.Blank(ui.Plain, "No matches", "Searched "+s.rangeWords()+".", p.earlierButtons())
	case report.NothingToRead:
		return ui.Blank(ui.Plain, "Nothing to read", "Searched "+s.rangeWords()+".", p.earlierButtons())
	}
	return ui.Blank(ui.Warning, "No hits in the part that was read", "Some of the range was not searched, so the record may still be there.")
}

func (p *Page) refinedAwayView() g.Node {
	detail := "Refine looks only at what this browser has loaded."
	if p.canHunt() {
		detail += " Find more loads the next pages through it, and Search the cluster has the proxy look for it."
	}
	return ui.Blank(ui.Plain, "No loaded row passes Refine", detail)
}

func (p *Page) failureView() g.Node {
	s, title := p.scan, "The search failed"
	switch {
	case s.begun():
		return ui.Blank(ui.Warning, "No hits before the search broke off", "The rest of the range was not searched, so the record may still be there.")
	case s.failure.Code == wire.NoSuchTopic:
		title = "No such topic"
	case s.failure.Code == wire.Denied:
		title = "Not authorised"
	case s.failure.Code == client.Disconnected:
		title = "No connection to the proxy"
	}
	return ui.Blank(ui.Failure, title, s.failure.Message, ui.Button("continue", "primary", g.Text("Retry")))
}

func (p plan) rangeWords() string {
	switch {
	case p.from.IsZero() && p.to.IsZero():
		return "the whole log"
	case p.from.IsZero():
		return "from the beginning to " + when.Format(p.to)
	case p.to.IsZero():
		return "from " + when.Format(p.from) + " to the end of the log"
	}
	return "from " + when.Format(p.from) + " to " + when.Format(p.to)
}

// earlierButtons offer the next preset that reaches further back, and all time.
func (p *Page) earlierButtons() g.Node {
	s := p.scan
	var buttons g.Group
	for _, r := range presets[:len(presets)-1] {
		if from, _ := when.Parse(r.since, s.at, s.at.Location()); from.Before(s.from) {
			buttons = append(buttons, ui.Button("earlier", "primary", page.Value(r.since), g.Text("Search earlier: "+r.words)))
			break
		}
	}
	if !s.from.IsZero() || !s.to.IsZero() {
		buttons = append(buttons, ui.Button("all-time", "", page.Value(beginning), g.Text("Search all time")))
	}
	return buttons
}

var queryForms = [][2]string{
	{`order-88412`, "in the key, the value or any header"},
	{`"card declined"`, "a phrase"},
	{`/time(d )?out/`, "a regular expression"},
	{`key=abc`, "the key is exactly this"},
	{`header.trace-id:abc`, "that header contains this"},
	{`a (b OR c) NOT d`, "all, either and not"},
}

var keys = [][2]string{{"/", "go to the query"}, {"Enter", "run, or open the selected row"}, {"j k", "next and previous row"}, {"Esc", "leave a field, or close the record"}}

func (p *Page) welcomeView() g.Node {
	return h.Div(h.ID("welcome"), h.Div(
		h.H2(g.Text("Find a record in Kafka")),
		h.P(g.Text("Pick topics, paste an id and say roughly when. Kafseek only reads, and tells you how much it searched.")),
		h.Div(h.Class("examples"), g.Map(p.examples(), func(e wire.Example) g.Node {
			return g.If(strings.HasPrefix(e.Link, "#/"), h.A(h.Href(e.Link), h.Strong(g.Text(e.Title)), h.Span(g.Text(e.Detail))))
		})),
		h.Div(h.Class("crib"),
			h.Section(h.H3(g.Text("Queries")), h.Dl(g.Map(queryForms, func(f [2]string) g.Node {
				return g.Group{h.Dt(h.Code(g.Text(f[0]))), h.Dd(g.Text(f[1]))}
			}))),
			h.Section(h.H3(g.Text("Keys")), h.Dl(g.Map(keys, func(k [2]string) g.Node {
				return g.Group{h.Dt(g.Map(strings.Fields(k[0]), func(key string) g.Node { return h.Kbd(g.Text(key)) })), h.Dd(g.Text(k[1]))}
			}))))))
}

// examples are the proxy's own, or else a look at the first few topics.
func (p *Page) examples() []wire.Example {
	examples := p.env.Client.Hello().Examples
	if len(examples) > 0 {
		return examples
	}
	for _, topic := range p.picker.Topics() {
		if len(examples) == 3 || topic.Internal {
			break
		}
		link := state{form: form{topics: topic.Name, since: beginning}}.route().String()
		examples = append(examples, wire.Example{Title: topic.Name, Detail: "See its newest records.", Link: link})
	}
	return examples
}
