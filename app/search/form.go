package search

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/query"
	"kafseek/shared/when"
	"kafseek/shared/wire"
)

// form is a search as it is typed. Each field's name in the link is also its input's id.
type form struct {
	topics                                 string
	query, since, until, order             string
	limit, scanCap, byteCap, timeout, late string
	offset, untilOffset, partitions        string
	keyFormat, valueFormat                 string
	matchCase, fixed, uncommitted          bool
	keyPartition, live                     bool
}

type field[T any] struct {
	name  string
	value *T
}

func (f *form) texts() []field[string] {
	return []field[string]{
		{ui.PickerInput, &f.topics}, {"q", &f.query}, {"since", &f.since}, {"until", &f.until}, {"order", &f.order},
		{"limit", &f.limit}, {"scanCap", &f.scanCap}, {"byteCap", &f.byteCap}, {"timeout", &f.timeout}, {"late", &f.late},
		{"offset", &f.offset}, {"untilOffset", &f.untilOffset}, {"partitions", &f.partitions},
		{"keyFormat", &f.keyFormat}, {"valueFormat", &f.valueFormat},
	}
}

func (f *form) flags() []field[bool] {
	return []field[bool]{
		{"case", &f.matchCase}, {"fixed", &f.fixed}, {"uncommitted", &f.uncommitted}, {"keyPartition", &f.keyPartition}, {"live", &f.live},
	}
}

func (f form) queryOptions() query.Options {
	return query.Options{CaseSensitive: f.matchCase, Fixed: f.fixed}
}

// byOffset reports whether an offset bounds the search.
func (f form) byOffset() bool { return strings.TrimSpace(f.offset+f.untilOffset) != "" }

// start is From, or what an empty one stands for.
func (f form) start(defaultSince string) string {
	if f.byOffset() {
		defaultSince = beginning
	}
	return cmp.Or(strings.TrimSpace(f.since), defaultSince)
}

// usualOrder is what an empty order stands for.
func (f form) usualOrder() wire.Order {
	if strings.TrimSpace(f.offset) != "" {
		return wire.Oldest
	}
	return wire.Newest
}

// mistake is something in the form that must be mended before it can run.
type mistake struct {
	field   string
	message string
	// For a bad query: its text when it was run, and the place in it.
	text string
	span *wire.QuerySpan
}

func queryMistake(field, text string, err error) *mistake {
	m := &mistake{field: field, message: err.Error(), text: text}
	if syntax, ok := errors.AsType[*query.SyntaxError](err); ok {
		m.message, m.span = syntax.Msg, &wire.QuerySpan{From: syntax.Pos, To: syntax.End}
	}
	return m
}

// plan is a form that was found good at one moment.
type plan struct {
	form     form
	request  wire.Search
	query    *query.Query
	from, to time.Time // zero for an open end
	at       time.Time
	// defaultSince is what an empty From stood for.
	defaultSince string
}

// plan checks the form, reading its times in now's zone.
func (f form) plan(defaultSince string, now time.Time) (plan, *mistake) {
	p := plan{form: f, at: now, defaultSince: defaultSince, request: wire.Search{
		Topics: ui.SplitTopics(f.topics), Query: f.query,
		CaseSensitive: f.matchCase, Fixed: f.fixed, Uncommitted: f.uncommitted, Follow: f.live,
		Formats: wire.Formats{KeyFormat: f.keyFormat, ValueFormat: f.valueFormat},
	}}
	if len(p.request.Topics) == 0 {
		return p, &mistake{field: ui.PickerInput, message: "Choose a topic to search, or type * for all of them."}
	}
	var err error
	if p.query, err = query.Compile(f.query, f.queryOptions()); err != nil {
		return p, queryMistake("q", f.query, err)
	}
	_, hasKey := p.query.ExactKey()
	p.form.keyPartition = f.keyPartition && hasKey
	p.request.KeyPartition = p.form.keyPartition
	mistake := p.readPartitions()
	if !f.live {
		mistake = cmp.Or(p.readRange(), p.readOrder(), p.readCaps(), p.readLate(), p.readOffsets(), mistake)
	}
	return p, mistake
}

func (p *plan) readRange() *mistake {
	since, loc := p.form.start(p.defaultSince), p.at.Location()
	if _, err := when.Parse(since, p.at, loc); err != nil {
		return &mistake{field: "since", message: "From: " + err.Error()}
	}
	until := strings.TrimSpace(p.form.until)
	if strings.EqualFold(until, "now") {
		until = "" // the end of the log, whatever this machine's clock says
	}
	var err error
	if p.from, p.to, err = when.Range(since, until, p.at, loc); err != nil {
		return &mistake{field: "until", message: "To: " + err.Error()}
	}
	p.request.Since = route.Absolute(p.from)
	if !p.to.IsZero() {
		p.request.Until = route.Absolute(p.to)
	}
	return nil
}

func (p *plan) readOrder() *mistake {
	switch order := wire.Order(p.form.order); order {
	case "", wire.Newest, wire.Oldest:
		p.request.Order = order
		return nil
	}
	return &mistake{field: "order", message: fmt.Sprintf("The order can be newest or oldest, not %.40q. Choose one and run the search.", p.form.order)}
}

func (p *plan) readCaps() *mistake {
	millis := func(text string) (int64, error) {
		d, err := amount.ParseDuration(text)
		return d.Milliseconds(), err
	}
	caps := &p.request.Caps
	return cmp.Or(
		readCap("limit", p.form.limit, amount.ParseCount, &caps.Limit),
		readCap("scanCap", p.form.scanCap, amount.ParseCount, &caps.ScanCap),
		readCap("byteCap", p.form.byteCap, amount.ParseSize, &caps.ByteCap),
		readCap("timeout", p.form.timeout, millis, &caps.TimeoutMs))
}

var optionLabels = map[string]string{
	"limit": "Hit limit", "scanCap": "Scan cap", "byteCap": "Byte cap", "timeout": "Timeout", "late": "Late allowance",
	"offset": "From offset", "untilOffset": "Before offset", "partitions": "Only partitions", "keyFormat": "Key format", "valueFormat": "Value format",
}

func readCap(name, text string, parse func(string) (int64, error), into *int64) *mistake {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	n, err := parse(text)
	if err == nil && n <= 0 {
		err = errors.New("it must be above zero; leave it empty for the default")
	}
	if err != nil {
		return &mistake{field: name, message: optionLabels[name] + ": " + err.Error()}
	}
	*into = n
	return nil
}

func (p *plan) readLate() *mistake {
	late := strings.ToLower(strings.TrimSpace(p.form.late))
	if late != "" && late != "all" {
		if _, err := amount.ParseDuration(late); err != nil {
			return &mistake{field: "late", message: optionLabels["late"] + `, which may also be "all": ` + err.Error()}
		}
	}
	p.request.Late = late
	return nil
}
