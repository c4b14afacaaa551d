package groups

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/wire"
)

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
