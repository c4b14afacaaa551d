// Package search is the search page: a form, the rows that its scan streams
// in, Refine over those rows, and a panel for one of them.
package search

import (
	"strings"
	"time"

	"kafseek/app/page"
	recordview "kafseek/app/record"
	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/wire"
)

// The ids of the elements that the page's logic names.
const (
	queryInput  = "q"
	refineInput = "refine"
	listID      = "rows"
)

// linkDelay gathers keystrokes into one change of the address.
const linkDelay = 150 * time.Millisecond

// Page is #/search.
type Page struct {
	env    page.Env
	picker *ui.Picker
	panel  *recordview.Panel

	form        form
	mistake     *mistake
	optionsOpen bool

	scan        *scan // nil until a search has run
	detailsOpen bool

	refine   refine
	hunt     hunt
	checking bool // a slice of Refine is due

	top      int // how far the list is scrolled
	selected int // index into the scan's rows, or -1
	cells    cellCache

	stopLinking func()
}

// NewPage makes the page.
func NewPage(env page.Env) page.Page {
	return &Page{env: env, picker: ui.NewPicker(env), panel: recordview.NewPanel(env), selected: -1, stopLinking: func() {}}
}

// Open implements page.Page. It runs the link's search, unless its rows are already here.
func (p *Page) Open(r route.Route) {
	p.stopLinking()
	s, err := readLink(r, p.env.Browser.Now())
	p.setForm(s.form)
	p.refine.text, p.refine.regex = s.refine, s.regex
	switch {
	case err != nil:
		p.clear()
		p.mistake = &mistake{message: err.Error() + ". The rest of the link is filled in above: check it, then run the search."}
	case s.form == form{}:
		p.clear()
		p.picker.Load()
		p.env.Browser.Focus(queryInput)
	case p.scan != nil && p.scan.form == s.form:
		p.env.Browser.ScrollTo(listID, p.top)
	default:
		p.clear()
		if plan, ok := p.check(); ok {
			p.start(plan)
		}
	}
	p.compileRefine()
	p.openRecord(s.open)
}

// Leave implements page.Page. The rows stay, for Back.
func (p *Page) Leave() {
	p.stopLinking()
	p.cancel()
}

func (p *Page) setForm(f form) {
	p.picker.Commit()
	p.form, p.mistake, p.picker.Chosen = f, nil, ui.SplitTopics(f.topics)
}

// check plans the form, or else points at what is wrong with it.
func (p *Page) check() (plan, bool) {
	p.picker.Commit()
	p.form.topics = strings.Join(p.picker.Chosen, ",")
	plan, mistake := p.form.plan(p.env.Client.Hello().Since, p.env.Browser.Now())
	if p.mistake = mistake; mistake != nil {
		p.optionsOpen = p.optionsOpen || optionLabels[mistake.field] != ""
		p.env.Browser.Focus(mistake.field)
	}
	return plan, mistake == nil
}

// run searches for what is in the form, and adds it to the history if it is new.
func (p *Page) run() {
	plan, ok := p.check()
	if !ok {
		return
	}
	// From here on the form is what opening its link would give.
	reread, _ := readLink(state{form: plan.forAddressBar()}.route(), plan.at)
	p.form, plan.form = reread.form, reread.form
	again := p.scan != nil && p.scan.form == plan.form
	p.start(plan)
	p.compileRefine()
	p.stopLinking()
	if again {
		p.env.Browser.Replace(p.link(plan.forAddressBar()))
	} else {
		p.env.Browser.Push(p.link(plan.forAddressBar()))
	}
}

func (p *Page) start(plan plan) {
	p.clear()
	p.scan = startScan(p.env.Client, plan, p.scanChanged)
}

// clear ends the scan and forgets what it found.
func (p *Page) clear() {
	if p.scan != nil {
		p.scan.drop()
	}
	p.scan = nil
	p.panel.Close()
	p.forgetRows()
}

func (p *Page) forgetRows() {
	p.hunt, p.top, p.selected = hunt{}, 0, -1
	p.refine.restart()
	p.env.Browser.ScrollTo(listID, 0)
}

func (p *Page) scanChanged() {
	// A link is run before the proxy has said where its searches start unless told.
	if since := p.env.Client.Hello().Since; p.scan.form.since == "" && p.scan.defaultSince != since {
		if plan, mistake := p.scan.form.plan(since, p.env.Browser.Now()); mistake == nil {
			p.scan.drop()
			p.scan = startScan(p.env.Client, plan, p.scanChanged)
			p.forgetRows()
			return
		}
	}
	if failure := p.scan.failure; failure != nil && failure.Code == wire.BadQuery {
		p.mistake = &mistake{field: queryInput, message: failure.Message, text: p.scan.request.Query, span: failure.Span}
	}
	if at, open := p.panel.At(); open && p.selected < 0 {
		p.selected = p.rowAt(at)
	}
	p.advance()
}

func (p *Page) goOn() {
	if p.scan == nil {
		return
	}
	p.hunt.outcome = ""
	p.scan.goOn(0)
	if len(p.scan.rows.all) == 0 {
		p.forgetRows()
	}
}

func (p *Page) cancel() {
	p.hunt = hunt{}
	if p.scan != nil {
		p.scan.cancel()
	}
}

func (p *Page) running() bool { return p.hunt.on || p.scan != nil && p.scan.phase == running }

func (p *Page) link(f form) string {
	s := state{form: f, refine: p.refine.text, regex: p.refine.regex}
	if at, open := p.panel.At(); open {
		s.open = &at
	}
	return s.route().String()
}

// updateLink writes Refine and the open record into the address, without adding to the history.
func (p *Page) updateLink() {
	p.stopLinking()
	if p.scan != nil {
		link := p.link(p.scan.forAddressBar())
		p.stopLinking = p.env.Browser.After(linkDelay, func() { p.env.Browser.Replace(link) })
	}
}

func (p *Page) copyLink() {
	if p.scan != nil {
		p.env.Copy("Link", p.env.Browser.URL(p.link(p.scan.frozen(p.scan.rows.newest))))
	}
}

// marks are what is highlighted: Refine first, since it is the narrower question.
func (p *Page) marks() ui.Marks {
	var marks ui.Marks
	if p.refine.query != nil {
		marks = append(marks, p.refine.query)
	}
	if p.scan != nil && !p.scan.query.Empty() {
		marks = append(marks, p.scan.query)
	}
	return marks
}
