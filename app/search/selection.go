package search

import (
	"slices"

	recordview "kafseek/app/record"
	"kafseek/app/ui"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// shown is how many rows pass Refine.
func (p *Page) shown() int {
	switch {
	case p.scan == nil:
		return 0
	case p.refine.query != nil:
		return len(p.refine.matches)
	}
	return len(p.scan.rows.all)
}

// listed is the index of the nth row that passes Refine, in the order that they came.
func (p *Page) listed(n int) int {
	if p.refine.query != nil {
		return p.refine.matches[n]
	}
	return n
}

// rowOnLine is the index of the row that the list shows on a line. A live tail has its latest on top.
func (p *Page) rowOnLine(line int) int {
	if p.live() {
		line = p.shown() - 1 - line
	}
	return p.listed(line)
}

// listedHits are the hits in the list, from the top.
func (p *Page) listedHits(yield func(*record.Hit) bool) {
	for line := range p.shown() {
		if !yield(p.scan.rows.all[p.rowOnLine(line)]) {
			return
		}
	}
}

// lineOfRow is where a row is shown, or would be if it passed Refine.
func (p *Page) lineOfRow(row int) (line int, shown bool) {
	if row < 0 {
		return 0, false
	}
	if line, shown = row, true; p.refine.query != nil {
		line, shown = slices.BinarySearch(p.refine.matches, row)
	}
	switch {
	case p.live() && shown:
		line = p.shown() - 1 - line
	case p.live():
		line = p.shown() - line
	}
	return line, shown
}

// rowAt is -1 when the record is not among the rows.
func (p *Page) rowAt(at wire.Get) int {
	number, ok := p.scan.rows.index[address{at.Topic, at.Partition, at.Offset}]
	if !ok {
		return -1
	}
	return number - p.scan.rows.dropped
}

func (p *Page) openRow(row int) {
	if p.scan != nil && row >= 0 && row < len(p.scan.rows.all) {
		p.selected = row
		p.panel.Show(p.scan.rows.all[row])
		p.updateLink()
	}
}

// openRecord follows a link, whose record need not be among the rows.
func (p *Page) openRecord(opened *recordview.Opened) {
	if p.scan == nil {
		opened = nil
	}
	p.panel.Follow(opened)
	if at, open := p.panel.At(); open {
		p.selected = p.rowAt(at)
	}
}

func (p *Page) closeRecord() {
	p.panel.Close()
	p.updateLink()
	p.env.Browser.Focus(listID)
	p.flow()
}

func (p *Page) moveSelection(step int) {
	if p.shown() == 0 {
		return
	}
	line, shown := p.lineOfRow(p.selected)
	if shown || step < 0 {
		line += step
	}
	line = min(max(line, 0), p.shown()-1)
	p.selected = p.rowOnLine(line)
	if _, open := p.panel.At(); open {
		p.openRow(p.selected)
	}
	p.env.Browser.Focus(listID)
	p.env.Browser.Reveal(listID, line*ui.RowHeight, (line+1)*ui.RowHeight)
}

// openOther shows a record that the panel led to.
func (p *Page) openOther(at wire.Get) {
	if shown, _ := p.panel.At(); shown != at {
		p.selected = p.rowAt(at)
		p.panel.Fetch(at)
	}
}
