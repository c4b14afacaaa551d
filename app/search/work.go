package search

import (
	"time"

	"kafseek/shared/record"
)

const (
	// slice is how long work on the rows, or their painting, may keep the browser from the keyboard.
	slice = 8 * time.Millisecond
	// bytesBetweenLooks is there because asking the browser for the time costs as much as checking a small row.
	bytesBetweenLooks = 4 << 10
)

func (p *Page) compileRefine() {
	p.hunt, p.charted = hunt{}, charted{}
	p.refine.compile(p.scan != nil && p.scan.form.matchCase)
	p.lens.recount(p.refine.groups)
	p.panel.Mark(p.marks())
	p.flow()
}

func (p *Page) changeRefine() {
	if p.top != 0 { // scrolling makes the browser lay the page out at once
		p.top = 0
		p.env.Browser.ScrollTo(listID, 0)
	}
	p.compileRefine()
	p.updateLink()
}

// advance gives the work on the rows one slice of time, and books the next if it needs one.
func (p *Page) advance() {
	if p.scan == nil {
		return
	}
	timeIsUp := p.deadline()
	for bytes, hit := 0, p.step(); hit != nil; hit = p.step() {
		if bytes += hit.Weight(); bytes < bytesBetweenLooks {
			continue
		}
		if bytes = 0; timeIsUp() {
			p.bookSlice()
			return
		}
	}
	p.stepHunt()
}

func (p *Page) bookSlice() {
	if !p.working {
		p.working = true
		p.env.Browser.After(0, func() {
			p.working = false
			p.advance()
		})
	}
}

// step does the most urgent piece of work and returns its row, or nil when there is none.
func (p *Page) step() (hit *record.Hit) {
	switch rows := p.scan.rows.all; {
	case p.refine.behind(rows):
		return p.refine.check(rows)
	case p.indexBehind():
		hit = rows[p.lens.indexed]
		p.lens.index.Add(hit)
		p.lens.indexed++
	case p.countsBehind():
		hit = rows[p.listed(p.lens.countedRows)]
		p.lens.counts.Add(hit)
		p.lens.countedRows++
	}
	return hit
}

func (p *Page) deadline() (timeIsUp func() bool) {
	end := p.env.Browser.Now().Add(slice)
	return func() bool { return p.env.Browser.Now().After(end) }
}
