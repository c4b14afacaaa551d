// Package search is the search page: a form, the rows that its scan or live tail
// streams in, Refine, columns and counts over those rows, and a panel for one of them.
package search

import (
	"cmp"
	"strings"
	"time"

	"kafseek/app/download"
	"kafseek/app/histogram"
	"kafseek/app/page"
	recordview "kafseek/app/record"
	"kafseek/app/route"
	"kafseek/app/saved"
	"kafseek/app/suggest"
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
	env         page.Env
	picker      *ui.Picker
	panel       *recordview.Panel
	suggestions *suggest.Box
	saved       *saved.Menu
	chart       *histogram.Chart

	form        form
	mistake     *mistake
	optionsOpen bool
	typing      typing
	zone        *time.Location

	scan        *scan // nil until a search has run
	detailsOpen bool
	charted     charted
	away        bool // another page is on show

	refine  refine
	hunt    hunt
	lens    lens
	working bool // a slice of work is due

	top      int // how far the list is scrolled
	endSeen  int // how many rows were listed when it was last scrolled to its end
	selected int // index into the scan's rows, or -1
	cells    cellCache

	exportOpen bool
	export     *download.Job

	chord       time.Time // when "t" was pressed, if it was the last key
	stopLinking func()
}

// NewPage makes the page.
func NewPage(env page.Env) page.Page {
	p := &Page{env: env, picker: ui.NewPicker(env), panel: recordview.NewPanel(env), selected: -1, stopLinking: func() {}}
	p.suggestions = suggest.New(env.Browser, queryInput, &p.form.query, &p.lens.index)
	p.saved = saved.NewMenu(env, p.linkToSave)
	p.chart = histogram.New(p.zoom)
	p.panel.Actions(recordview.Actions{
		Include: func(f recordview.Field) { p.filter(f.Term, false) },
		Exclude: func(f recordview.Field) { p.filter(f.Term, true) },
		Column:  func(f recordview.Field) { p.toggleColumn(f.Path) },
		Counts:  func(f recordview.Field) { p.countFromPanel(f.Path) },
		Formats: p.overrideFormats,
		Open:    p.openOther,
	})
	return p
}

// Title implements page.Titled.
func (p *Page) Title() string {
	if p.scan == nil {
		return ""
	}
	return cmp.Or(strings.TrimSpace(p.scan.form.query), p.scan.form.topics)
}

// Open implements page.Page. It runs the link's search, unless its rows are already here.
func (p *Page) Open(r route.Route) {
	p.stopLinking()
	s, err := readLink(r, p.env.Browser.Now())
	p.setForm(s.form)
	p.saved.Close()
	p.refine, p.detailsOpen = refine{text: s.refine, regex: s.regex}, s.details
	p.lens.columns, p.lens.counted, p.lens.open = s.columns, s.counts, s.fields || s.counts != ""
	switch {
	case err != nil:
		p.clear()
		p.mistake = &mistake{message: err.Error() + ". The rest of the link is filled in above: check it, then run the search."}
	case s.form == form{}:
		p.clear()
		p.picker.Load()
		p.env.Browser.Focus(queryInput)
	case p.scan != nil && p.scan.form == s.form && (p.scan.phase != broken || p.scan.begun()):
		p.scan.dated = p.scan.dated || p.away && p.scan.outOfDate(p.env.Browser.Now())
		p.env.Browser.ScrollTo(listID, p.top)
		if p.live() && p.scan.phase != running {
			p.goOn()
		}
	default:
		p.clear()
		if plan, ok := p.check(); ok {
			p.start(plan)
		}
	}
	p.away = false
	p.compileRefine()
	p.openRecord(s.open)
}

// Leave implements page.Page. The rows stay, for Back.
func (p *Page) Leave() {
	p.away = true
	p.stopLinking()
	p.cancel()
}

func (p *Page) setForm(f form) {
	p.picker.Commit()
	p.form, p.mistake, p.picker.Chosen = f, nil, ui.SplitTopics(f.topics)
	p.suggestions.Close()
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

// submit runs a search that the user wrote, and remembers it.
func (p *Page) submit() {
	if p.run() {
		p.saved.Remember(state{form: p.scan.forAddressBar()}.route().String())
	}
}

// run searches for what is in the form, and reports whether that was good.
func (p *Page) run() bool { return p.runThen(p.panel.Close) }

// runThen calls started once the scan is under way, and then adds the link to the browser's history if it is new.
func (p *Page) runThen(started func()) bool {
	plan, ok := p.check()
	if !ok {
		return false
	}
	// From here on the form is what opening its link would give.
	reread, _ := readLink(state{form: plan.forAddressBar()}.route(), plan.at)
	p.form, plan.form, p.typing.recalled = reread.form, reread.form, nil
	p.suggestions.Close()
	again := p.scan != nil && p.scan.form == plan.form
	p.start(plan)
	started()
	p.compileRefine()
	if again {
		p.stopLinking()
		p.env.Browser.Replace(p.link(plan.forAddressBar()))
	} else {
		p.pushLink()
	}
	return true
}

// amend runs the search on show again with a change.
func (p *Page) amend(change func(*form)) {
	if p.scan != nil {
		f := p.scan.form
		change(&f)
		p.setForm(f)
		p.run()
	}
}

func (p *Page) start(plan plan) {
	p.dropScan()
	p.lens.lookAt(plan.form.topics)
	p.panel.SetFormats(plan.request.Formats)
	p.scan = startScan(p.env, plan, p.scanChanged)
}

// clear ends the scan and forgets what it found.
func (p *Page) clear() {
	p.dropScan()
	p.panel.Close()
}

func (p *Page) dropScan() {
	if p.scan != nil {
		p.scan.drop()
	}
	if p.export != nil && p.export.Done() {
		p.export = nil
	}
	p.scan = nil
	p.forgetRows()
}

func (p *Page) forgetRows() {
	p.hunt, p.top, p.endSeen, p.selected = hunt{}, 0, 0, -1
	p.lens.indexed, p.lens.widths, p.charted = 0, nil, charted{}
	p.refine.restart()
	p.lens.recount(p.refine.groups)
	p.env.Browser.ScrollTo(listID, 0)
}

func (p *Page) scanChanged() {
	// A link is run before the proxy has said where its searches start unless told.
	if since, f := p.env.Client.Hello().Since, p.scan.form; p.scan.replies == 1 && !f.live && f.start(since) != f.start(p.scan.defaultSince) {
		if plan, mistake := f.plan(since, p.env.Browser.Now()); mistake == nil {
			p.start(plan)
			return
		}
	}
	if p.scan.replaced {
		p.scan.replaced = false
		p.forgetRows()
	}
	if failure := p.scan.failure; failure != nil && failure.Code == wire.BadQuery {
		p.mistake = &mistake{field: queryInput, message: failure.Message, text: p.scan.request.Query, span: failure.Span}
	}
	if at, open := p.panel.At(); open && p.selected < 0 && !p.live() {
		p.selected = p.rowAt(at)
	}
	p.flow()
}

func (p *Page) goOn() {
	if p.scan == nil {
		return
	}
	p.hunt.outcome = ""
	p.scan.goOn(0)
}

func (p *Page) cancel() {
	p.hunt = hunt{}
	if p.scan != nil {
		p.scan.cancel()
	}
}

func (p *Page) running() bool { return p.hunt.on || p.scan != nil && p.scan.phase == running }

func (p *Page) link(f form) string {
	r := p.state(f).route()
	p.panel.AddTo(&r)
	return r.String()
}

// state is how the rows of a search are being looked at, without the open record.
func (p *Page) state(f form) state {
	s := state{form: f, refine: p.refine.text, regex: p.refine.regex, columns: p.lens.columns, details: p.detailsOpen, fields: p.lens.open}
	if p.lens.counts != nil {
		s.counts, s.fields = p.lens.counted, false
	}
	return s
}

// linkToSave keeps times like 15m, so that a saved search is always of the latest minutes.
func (p *Page) linkToSave() string {
	if p.scan == nil {
		return ""
	}
	return p.state(p.scan.forAddressBar()).route().String()
}

// pushLink makes the state a step that Back can undo.
func (p *Page) pushLink() {
	p.stopLinking()
	if p.scan != nil {
		p.env.Browser.Push(p.link(p.scan.forAddressBar()))
	}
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
