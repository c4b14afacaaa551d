package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/record"
)

// cellCache keeps the painted cells of the rows in view, since finding a
// regular expression in a large value is too slow to do at every redraw.
type cellCache struct {
	marks ui.Marks
	html  map[*record.Hit]string
}

func (p *Page) listView() g.Node {
	s, marks := p.scan, p.marks()
	old, timeIsUp, late := p.cells, p.deadline(), false
	if !slices.Equal(old.marks, marks) {
		old.html = nil
	}
	p.cells = cellCache{marks, map[*record.Hit]string{}}
	cells := func(hit *record.Hit) g.Node {
		html, ok := old.html[hit]
		if !ok {
			// A row that there is no time for gets its marks at the next redraw.
			if late = late || len(marks) > 0 && hit.Weight() > smallRow && len(p.cells.html) > 0 && timeIsUp(); late {
				return ui.HitCells(hit, nil, s.at.Location())
			}
			html = page.Draw("", ui.HitCells(hit, marks, s.at.Location())).HTML
		}
		p.cells.html[hit] = html
		return g.Raw(html)
	}
	list := ui.List{Rows: p.shown(), Top: p.top, Height: p.env.Browser.Height()}
	rows := list.View(func(line int) g.Node {
		row := p.rowOnLine(line)
		hit := s.rows.all[row]
		return h.Div(h.ID(rowID(row)), h.Class("row"), h.Role("option"), ui.AriaFlag("selected", row == p.selected),
			h.Data("hit", fmt.Sprintf("%s/%d/%d", hit.Topic, hit.Partition, hit.Offset)),
			page.On(page.Click, "row"), page.Value(strconv.Itoa(row)), cells(hit))
	})
	if late {
		p.env.Browser.After(0, func() {})
	}
	return p.listFrame(list, rows)
}

// smallRow is the weight of a hit that is always quick to paint.
const smallRow = 2 << 10

func rowID(row int) string { return "row-" + strconv.Itoa(row) }

func (p *Page) listFrame(list ui.List, rows g.Node) g.Node {
	r := &p.scan.rows
	widths := fmt.Sprintf("--topic:%dch;--place:%dch;--key:%dch",
		min(max(r.topicWidth, 6), 32), max(len(fmt.Sprintf("%d@%d", r.partition, r.offset)), 8), min(max(r.keyWidth, 7), 36))
	line, shown := p.lineOfRow(p.selected)
	from, to := list.Window()
	heading := func(class, text string) g.Node { return h.Span(h.Class(class), g.Text(text)) }
	return h.Div(h.ID("list"), page.CSS(widths), c.Classes{"today": p.allToday(), "one-topic": p.oneTopic()},
		h.Div(h.Class("row heading"), h.Aria("hidden", "true"),
			h.Span(h.Class("time"), g.Text("Time "), h.Small(g.Text(p.scan.at.Location().String()))),
			heading("topic", "Topic"), h.Span(h.Class("place"), h.Title("partition@offset"), g.Text("P@offset")),
			heading("key", "Key"), heading("value", "Value")),
		h.Div(h.ID(listID), h.Role("listbox"), h.Aria("label", "Hits"), h.TabIndex("0"),
			g.If(shown && line >= from && line < to, h.Aria("activedescendant", rowID(p.selected))),
			page.On(page.Scroll, listID), page.On(page.Key, listID), rows))
}

// allToday lets a narrow list leave out the dates.
func (p *Page) allToday() bool {
	day := func(t time.Time) string { return t.In(p.scan.at.Location()).Format(time.DateOnly) }
	return day(p.scan.rows.oldest) == day(p.scan.at) && day(p.scan.rows.newest) == day(p.scan.at)
}

// oneTopic lets the list leave out the topics.
func (p *Page) oneTopic() bool { return !strings.ContainsAny(p.scan.form.topics, ",*?[") }
