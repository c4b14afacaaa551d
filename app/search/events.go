package search

import (
	"strconv"

	"kafseek/app/page"
	recordview "kafseek/app/record"
	"kafseek/app/ui"
)

// nearEnd is how close to the last row scrolling must come to fetch the next page.
const nearEnd = 30 * ui.RowHeight

// Handle implements page.Page.
func (p *Page) Handle(e page.Event) bool {
	if p.picker.Handle(e) || p.panel.Handle(e) {
		if p.mistake != nil && p.mistake.field == ui.PickerInput && len(p.picker.Chosen) > 0 {
			p.mistake = nil
		}
		return true
	}
	switch e.Kind {
	case page.Input:
		p.enter(e)
	case page.Submit:
		p.run()
	case page.Scroll:
		p.scroll(e)
	case page.Key:
		return p.press(e)
	case page.Click:
		return p.click(e)
	}
	return true
}

func (p *Page) enter(e page.Event) {
	switch e.Name {
	case refineInput:
		p.refine.text = e.Value
		p.changeRefine()
	case "regex":
		p.refine.regex = e.Checked
		p.changeRefine()
	}
	for _, f := range p.form.texts() {
		if f.name == e.Name {
			*f.value = e.Value
		}
	}
	for _, f := range p.form.flags() {
		if f.name == e.Name {
			*f.value = e.Checked
		}
	}
}

func (p *Page) scroll(e page.Event) {
	down := e.Top > p.top
	p.top = e.Top
	if down && e.Below < nearEnd && p.scan != nil && p.scan.phase == paused {
		p.goOn()
	}
}

func (p *Page) click(e page.Event) bool {
	switch e.Name {
	case "run":
		p.run()
	case "cancel":
		p.cancel()
	case "continue":
		p.goOn()
	case "preset":
		p.form.since, p.form.until = e.Value, ""
		if len(p.picker.Chosen) > 0 {
			p.run()
		}
	case "earlier", "all-time":
		p.widen(e.Value, e.Name == "all-time")
	case "options":
		p.optionsOpen = !p.optionsOpen
	case "details":
		p.detailsOpen = !p.detailsOpen
	case "copy-link":
		p.copyLink()
	case "hunt":
		p.startHunt()
	case "promote":
		p.promote()
	case "row":
		if row, err := strconv.Atoi(e.Value); err == nil {
			p.openRow(row)
		}
	case recordview.CloseEvent:
		p.closeRecord()
	default:
		return false
	}
	return true
}

// widen runs the last search again from an earlier start.
func (p *Page) widen(since string, toTheEnd bool) {
	if p.scan == nil {
		return
	}
	f := p.scan.form
	if f.since = since; toTheEnd {
		f.until = ""
	}
	p.setForm(f)
	p.run()
}

func (p *Page) press(e page.Event) bool {
	_, panelOpen := p.panel.At()
	inList := e.Name == listID
	switch key := e.Value; {
	case key == "Enter" && e.Name == refineInput:
		p.moveSelection(0)
	case key == "Enter" && e.Typing:
		p.run()
	case key == "Escape" && e.Typing:
		p.env.Browser.Focus(page.Main)
	case e.Typing:
		return false
	case key == "Escape" && panelOpen:
		p.closeRecord()
	case key == "/":
		p.env.Browser.Focus(queryInput)
	case key == "j", key == "ArrowDown" && inList:
		p.moveSelection(1)
	case key == "k", key == "ArrowUp" && inList:
		p.moveSelection(-1)
	case key == "Enter" && !e.Control:
		p.openRow(p.selected)
	default:
		return false
	}
	return true
}
