package groups

import (
	"strings"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	recordview "kafseek/app/record"
	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/report"
	"kafseek/shared/wire"
)

func (p *groupPage) View() []page.Region {
	frame := func(content ...g.Node) page.Region {
		return page.Draw(page.Main, h.Div(h.ID("group-page"), c.Classes{"sheet": true, "stale": p.watch.Failure != nil},
			h.Div(h.ID("group-title"), h.A(h.Class("name-link"), h.Href(route.Route{Page: ListRoute}.String()), g.Text("Groups")),
				h.H1(g.Text(p.name)), g.Iff(p.group != nil && p.group.Type != "", p.kindView)),
			g.Group(content)))
	}
	if p.group == nil || p.watch.Failure != nil && p.watch.Failure.Code == wire.NoSuchGroup {
		return []page.Region{frame(h.Div(h.Class("card fill"), h.Span(h.Role("status"), h.Class("unseen")), p.blankView()))}
	}
	return []page.Region{
		frame(h.Section(page.Slot("group-verdict"), h.Class("card"), h.Aria("label", "Status")),
			h.Div(page.Slot("group-stall")),
			h.Section(page.Slot("group-topics"), h.Class("card"), h.Aria("label", "Topics")),
			h.Section(page.Slot("group-members"), h.Class("card"), h.Aria("label", "Members"))),
		page.Draw("group-verdict", p.verdictView()),
		page.Draw("group-stall", p.stallView()),
		page.Draw("group-topics", p.topicsView()),
		page.Draw("group-members", p.membersView()),
	}
}

func (p *groupPage) kindView() g.Node {
	return g.Group{
		ui.Badge(ui.Plain, report.GroupKind(p.group.GroupRow), ""),
		g.If(p.group.State != "", ui.Badge(ui.Plain, p.group.State, "Kafka's own word for the group's state")),
	}
}

func (p *groupPage) blankView() g.Node {
	switch failure, retry := p.watch.Failure, ui.Button(ui.RetryEvent, "", g.Text("Retry")); {
	case failure == nil:
		return ui.Blank(ui.Busy, "Reading the group…", "")
	case failure.Code != wire.NoSuchGroup:
		return ui.Blank(ui.Failure, "The group could not be read", failure.Message, retry)
	default:
		similar := route.Route{Page: ListRoute}
		similar.Set(filterInput, strings.TrimSpace(p.name))
		return ui.Blank(ui.Warning, "No such group", failure.Message, ui.LinkButton(similar.String(), "primary", g.Text("Look for it in the list")), retry)
	}
}

func recordLink(at *wire.Place) string {
	return recordview.Link(wire.Get{Topic: at.Topic, Partition: at.Partition, Offset: at.Offset, TopicID: at.TopicID})
}

func clientID(id string) g.Node {
	if id == "" {
		return word("no client id")
	}
	return g.Text(id)
}

// word stands in a cell for a value that is not there.
func word(text string) g.Node { return h.Span(h.Class("word"), g.Text(text)) }

// table scrolls sideways by itself on a narrow screen.
func table(class, label string, headings []string, rows g.Node) g.Node {
	return h.Div(h.Class("lag-table "+class), h.Role("group"), h.Aria("label", label), h.TabIndex("0"), h.Table(
		h.THead(h.Tr(g.Map(headings, func(title string) g.Node { return h.Th(h.Scope("col"), g.Text(title)) }))),
		h.TBody(rows)))
}

func moreButton(hidden int, noun string) g.Node {
	return g.If(hidden > 0, h.P(h.Class("rest"), ui.Button("more", "small", g.Text("Show more")),
		h.Small(g.Text(amount.Plural(int64(hidden), noun)+" not shown"))))
}
