package groups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	recordview "kafseek/app/record"
	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/report"
	"kafseek/shared/when"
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

func (p *groupPage) verdictView() g.Node {
	group := p.group
	tone, word := ui.StatusTone(group.Status), report.StatusWord(group.Status, group.Collecting)
	icon := tone.Icon()
	if tone == ui.Plain {
		icon = ui.IconClock
	}
	return g.Group{
		p.watch.Stale(),
		g.Iff(p.problem != nil, func() g.Node { return ui.Notice(ui.Warning, p.problem.Error()) }),
		// The reason is outside the live region, since its numbers change with every sample.
		h.Div(h.ID("group-finding"), h.Class("finding "+string(tone)),
			h.Div(h.Role("status"), h.Span(h.Class("pill"), icon, g.Text(word))),
			h.P(h.Class("sentence"), g.Text(group.Reason)),
			h.Small(g.Text("sampled at "+clock(group.SampledAt, p.env.Browser.Now()))),
			h.Div(h.Class("actions"), ui.Button("copy-link", "quiet small", ui.IconLink, g.Text("Copy link")))),
		g.If(group.Partial, ui.Notice(ui.Warning, "Some partitions could not be read, so the lag may be greater than shown.")),
		figuresView(group),
	}
}

func figuresView(group *wire.Group) g.Node {
	figure := func(name, value, otherwise string) g.Node {
		value, caveat, _ := strings.Cut(value, " (")
		return h.Div(h.Dt(g.Text(name)), h.Dd(g.If(value == "", h.Class("dim")), g.Text(cmp.Or(value, otherwise)),
			g.If(caveat != "", h.Small(g.Text(" ("+caveat)))))
	}
	missing := "unknown"
	if group.Lag != nil && len(group.History) < 2 {
		missing = "collecting"
	}
	return h.Div(h.ID("group-figures"),
		h.Dl(
			figure("Lag in offsets", report.TotalLag(group.GroupRow), ""),
			figure("Oldest waiting", waited(group.Lag, group.LagSeconds), "unknown"),
			figure("Read rate", report.Rate(group.ReadRate), missing),
			figure("Write rate", report.Rate(group.WriteRate), missing),
			figure("Time to catch up", catchUp(group.Lag, group.Pace), missing)),
		trendView(group))
}

// waited words the age of the oldest waiting record, or is "" if that is unknown.
func waited(lag *int64, seconds *float64) string {
	if lag != nil && *lag == 0 {
		return "none"
	}
	return report.Seconds(seconds)
}

func catchUp(lag *int64, pace wire.Pace) string {
	switch {
	case lag != nil && *lag == 0:
		return "caught up"
	case pace.CatchUpSeconds == nil && pace.ReadRate != nil:
		return "not gaining"
	}
	return report.Seconds(pace.CatchUpSeconds)
}

func trendView(group *wire.Group) g.Node {
	points := group.History
	if len(points) < 2 {
		return h.Div(h.Class("trend"), g.If(group.Lag != nil, h.Small(g.Text("The trend appears with the next sample."))))
	}
	lags := make([]int64, len(points))
	for i, point := range points {
		lags[i] = point.Lag
	}
	span := points[len(points)-1].At.Time().Sub(points[0].At.Time()).Round(time.Second)
	return h.Div(h.Class("trend"),
		h.Small(g.Text("Lag over the last "+amount.Duration(span)+", at most "+amount.Count(slices.Max(lags)))),
		ui.Sparkline("Lag", ui.StatusTone(group.Status), lags))
}

// stallView names the records that the group is stuck on, and what is likely to be wrong.
func (p *groupPage) stallView() g.Node {
	const mostNamed = 3
	var stuck g.Group
	stalled := 0
	for _, part := range p.group.Partitions {
		if part.Status != wire.StatusStalled || part.Next == nil {
			continue
		}
		if stalled++; stalled <= mostNamed {
			written := ""
			if at := part.Next.Timestamp; at != nil && at.Dated() {
				written = ", written " + when.Format(at.Time().In(p.env.Browser.Now().Location()))
			}
			stuck = append(stuck, h.P(ui.LinkButton(recordLink(part.Next), "primary small", g.Text("Open the stuck record")),
				h.Span(h.Code(g.Text(report.PlaceName(*part.Next))), g.Text(written+ownedBy(part.Owner)))))
		}
	}
	if stalled == 0 && len(p.group.Causes) == 0 {
		return nil
	}
	return h.Section(h.Class("card"), h.Aria("label", "The stall"),
		h.Div(h.Class("card-head"), h.H2(g.Text("Where it is stuck, and the likely causes")),
			g.If(stalled > mostNamed, h.Small(g.Text(amount.Count(int64(stalled))+" partitions are stalled; each has its link below")))),
		h.Div(h.Class("stuck"), stuck), ui.Causes(p.group.Causes))
}

func ownedBy(owner *wire.Client) string {
	if owner == nil {
		return ". No member owns the partition."
	}
	return ". The partition belongs to " + report.ClientName(*owner) + "."
}

func recordLink(at *wire.Place) string {
	return recordview.Link(wire.Get{Topic: at.Topic, Partition: at.Partition, Offset: at.Offset, TopicID: at.TopicID})
}

func (p *groupPage) membersView() g.Node {
	members := p.group.Members
	head := func(count string) g.Node {
		return h.Div(h.Class("card-head"), h.H2(g.Text("Members")), h.Small(g.Text(count)))
	}
	switch {
	case p.group.MemberCount == nil:
		return head("unknown: they could not be read")
	case len(members) == 0:
		return head("none: no consumer has joined the group at present")
	}
	return g.Group{
		head(amount.Count(int64(len(members)))),
		table("members", "Members", []string{"Client id", "Host", "Assigned", "Member id"}, g.Map(members[:min(len(members), p.rows)], memberRow)),
		moreButton(len(members)-p.rows, "member"),
	}
}

func memberRow(m wire.Member) g.Node {
	var assigned g.Group
	for _, a := range m.Assigned {
		ids := make([]string, len(a.Partitions))
		for i, id := range a.Partitions {
			ids[i] = strconv.Itoa(int(id))
		}
		assigned = append(assigned, h.Div(ui.TopicLink(a.Topic), g.Text(" "+strings.Join(ids, ", "))))
	}
	switch {
	case m.Error != "":
		assigned = g.Group{word("unknown: " + m.Error)}
	case len(assigned) == 0:
		assigned = g.Group{word("nothing")}
	}
	return h.Tr(h.Td(clientID(m.ClientID)), h.Td(g.Text(m.Host)), h.Td(assigned),
		h.Td(h.Class("dim"), g.Text(m.MemberID), g.If(m.InstanceID != "", h.Div(word("instance "), g.Text(m.InstanceID)))))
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
