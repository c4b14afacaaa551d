package search

import (
	"slices"
	"strconv"

	"kafseek/app/fields"
	"kafseek/app/page"
	"kafseek/shared/query"
	"kafseek/shared/wire"
)

const (
	mostColumns = 8
	// mostIndexed is how many rows of a search are looked through for the names of fields.
	mostIndexed  = 2000
	fieldsButton = "fields-button"
)

// lens is how the fields of the rows are looked at: as columns, in a list or counted.
type lens struct {
	columns []*query.Field
	widths  map[string]int // of the widest cell yet drawn, in characters

	open   bool // the pane beside the rows
	filter string

	// index outlasts a search of the same topics, so that one with no hits still has suggestions.
	index   fields.Index
	topics  string
	indexed int

	counted     string
	counts      *fields.Counts // nil unless counted names a field
	countedRows int
}

func (l *lens) lookAt(topics string) {
	if l.topics != topics {
		l.topics, l.index = topics, fields.Index{}
	}
}

// recount starts the counts again, of one of Refine's groups or else of a field.
func (l *lens) recount(groups []*query.Field) {
	l.counts, l.countedRows = nil, 0
	if i := slices.IndexFunc(groups, named(l.counted)); i >= 0 {
		l.counts = fields.NewCounts(groups[i])
	} else if field, err := query.ParseField(l.counted); err == nil {
		l.counts = fields.NewCounts(field)
	}
}

func named(name string) func(*query.Field) bool {
	return func(f *query.Field) bool { return f.String() == name }
}

func (p *Page) indexBehind() bool {
	wanted := p.suggestions.Open() || p.lens.open && p.lens.counts == nil
	return wanted && p.lens.indexed < min(len(p.scan.rows.all), mostIndexed)
}

func (p *Page) countsBehind() bool { return p.lens.counts != nil && p.lens.countedRows < p.shown() }

// columns are the chosen fields, and then Refine's named groups.
func (p *Page) columns() []*query.Field { return slices.Concat(p.lens.columns, p.refine.groups) }

func (p *Page) pane() fields.Pane {
	return fields.Pane{
		Index: &p.lens.index, Filter: p.lens.filter, Columns: p.lens.columns, Groups: p.refine.groups,
		Counts: p.lens.counts, Query: p.scan.query,
		Busy:    p.indexBehind() || p.countsBehind() || p.refine.behind(p.scan.rows.all),
		Partial: !p.loadedAll(),
	}
}

// loadedAll reports whether the rows are all the hits that there are.
func (p *Page) loadedAll() bool { return !p.live() && p.scan.phase == ended && p.scan.summary.Complete }

func (p *Page) handleLens(e page.Event) bool {
	switch {
	case p.scan == nil:
		return false
	case e.Name == fields.FilterInput && e.Kind == page.Input:
		p.lens.filter = e.Value
	case e.Name == fields.FilterInput && e.Value == "Enter":
		if names := p.pane().Names(); len(names) > 0 {
			p.count(names[0])
		}
	case e.Name == fields.CloseEvent:
		p.showFields(!p.lens.open, "")
	case e.Name == fields.CountEvent:
		p.count(e.Value)
	case e.Name == fields.ColumnEvent:
		p.toggleColumn(e.Value)
	case (e.Name == fields.IncludeEvent || e.Name == fields.ExcludeEvent) && p.lens.counts != nil:
		order, _ := strconv.Atoi(e.Value)
		if term, ok := p.lens.counts.Term(order); ok {
			p.filter(term, e.Name == fields.ExcludeEvent)
			p.env.Browser.Focus(fields.BackID)
		}
	default:
		return false
	}
	return true
}

func (p *Page) count(name string) { p.showFields(true, name) }

func (p *Page) showFields(open bool, counted string) {
	p.lens.open, p.lens.counted = open, counted
	p.lens.recount(p.refine.groups)
	switch {
	case !open:
		p.env.Browser.Focus(fieldsButton)
	case p.lens.counts == nil:
		p.env.Browser.Focus(fields.FilterInput)
	default:
		p.env.Browser.Focus(fields.BackID)
	}
	p.advance()
	p.pushLink()
}

// countFromPanel closes the record, which leaves no room for the counts beside the rows and on a phone covers them.
func (p *Page) countFromPanel(name string) {
	p.panel.Close()
	p.count(name)
}

func (p *Page) toggleColumn(name string) {
	field, err := query.ParseField(name)
	if err != nil {
		p.env.Notify("No column: " + err.Error())
		return
	}
	switch others := slices.DeleteFunc(slices.Clone(p.lens.columns), named(field.String())); {
	case len(others) < len(p.lens.columns):
		p.lens.columns = others
	case len(others) == mostColumns:
		p.env.Notify("There is room for " + strconv.Itoa(mostColumns) + " columns. Remove one first")
		return
	default:
		p.lens.columns = append(others, field)
	}
	p.pushLink()
}

// filter edits the query as it stands in its box, and runs it. The record stays open, for the click that undoes it.
func (p *Page) filter(term string, exclude bool) {
	text, err := query.Toggle(p.form.query, p.form.queryOptions(), term, exclude)
	switch {
	case len(text) > query.MaxBytes || len(term) > query.MaxBytes:
		p.env.Notify("That value is too long for a query")
	case err != nil:
		p.mistake = queryMistake(queryInput, p.form.query, err)
	default:
		p.form.query, p.form.fixed = text, false
		p.runThen(func() {})
	}
}

func (p *Page) overrideFormats(formats wire.Formats) {
	p.form.keyFormat, p.form.valueFormat = formats.KeyFormat, formats.ValueFormat
	p.runThen(func() {})
}
