package trace

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/when"
	"kafseek/shared/wire"
)

// Route is the first word of a trace's link.
const Route = "trace"

const beginning = "beginning"

// form is a trace as it is typed. Each field's name in the link is also its input's id.
type form struct {
	id                                      string
	others                                  []string // more ids of the same message
	pipeline, topics, since, until          string
	limit, scanCap, byteCap, timeout, watch string
}

type field struct {
	name, label string
	value       *string
}

func (f *form) fields() []field {
	return append([]field{
		{"pipeline", "Pipeline", &f.pipeline}, {ui.PickerInput, "Topics", &f.topics}, {"since", "From", &f.since}, {"until", "To", &f.until},
	}, f.options()...)
}

func (f *form) options() []field {
	return []field{
		{"limit", "Hit limit", &f.limit}, {"scanCap", "Scan cap", &f.scanCap}, {"byteCap", "Byte cap", &f.byteCap},
		{"timeout", "Timeout", &f.timeout}, {"watch", "Watch", &f.watch},
	}
}

// ids gives each id once, without the spaces round it.
func (f *form) ids() (ids []string) {
	for _, id := range append([]string{f.id}, f.others...) {
		if id = strings.TrimSpace(id); id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// readForm reads a link, in which id= may be repeated. Absolute times are written in now's zone.
func readForm(r route.Route, now time.Time) (f form) {
	for _, param := range r.Params {
		if strings.EqualFold(param.Name, idInput) {
			f.others = append(f.others, param.Value)
		}
	}
	if f.others = f.ids(); len(f.others) > 0 {
		f.id, f.others = f.others[0], f.others[1:]
	}
	for _, field := range f.fields() {
		*field.value = strings.TrimSpace(r.Get(field.name))
	}
	f.topics = strings.Join(ui.SplitTopics(f.topics), ",")
	f.since, f.until = strings.TrimSpace(r.Time("since", now)), strings.TrimSpace(r.Time("until", now))
	return f
}

// route keeps times like 15m, so that a reload looks at the latest minutes. Any
// other time is made absolute, since the address gets shared.
func (f form) route(now time.Time) route.Route {
	for _, text := range [...]*string{&f.since, &f.until} {
		if t, err := when.Parse(*text, now, now.Location()); err == nil && !route.FollowsClock(*text, now) {
			*text = route.Absolute(t)
		}
	}
	r := route.Route{Page: Route}
	for _, id := range f.ids() {
		r.Set(idInput, id)
	}
	for _, field := range f.fields() {
		r.Set(field.name, strings.TrimSpace(*field.value))
	}
	return r
}

// mistake is something in the form that must be mended before it can run.
type mistake struct{ field, message string }

// request checks the form, reading its times in now's zone.
func (f *form) request(defaultSince string, now time.Time) (wire.Trace, *mistake) {
	ask := wire.Trace{IDs: f.ids(), Pipeline: f.pipeline, Topics: ui.SplitTopics(f.topics)}
	_, ask.UTCOffset = now.Zone()
	switch {
	case len(ask.IDs) == 0:
		return ask, &mistake{idInput, "Paste the id to trace, such as an order number or a trace header."}
	case ask.Pipeline == "" && len(ask.Topics) == 0:
		return ask, &mistake{ui.PickerInput, "Choose a pipeline or the topics to look in. A glob such as orders.* will do."}
	case ask.Pipeline != "" && len(ask.Topics) > 0:
		return ask, &mistake{"pipeline", "The link names both a pipeline and topics. Choose one, then run the trace."}
	}
	wrong := cmp.Or(f.readRange(&ask, defaultSince, now), f.readOptions(&ask))
	return ask, wrong
}

// readRange leaves an empty From to the proxy, which knows its own default.
func (f *form) readRange(ask *wire.Trace, defaultSince string, now time.Time) *mistake {
	since, until := strings.TrimSpace(f.since), strings.TrimSpace(f.until)
	if _, err := when.Parse(cmp.Or(since, defaultSince), now, now.Location()); err != nil {
		return &mistake{"since", "From: " + err.Error()}
	}
	if strings.EqualFold(until, "now") {
		until = "" // the end of the log, whatever this machine's clock says
	}
	from, to, err := when.Range(cmp.Or(since, defaultSince), until, now, now.Location())
	if err != nil {
		return &mistake{"until", "To: " + err.Error()}
	}
	if since != "" {
		ask.Since = route.Absolute(from)
	}
	if !to.IsZero() {
		ask.Until = route.Absolute(to)
	}
	return nil
}

func (f *form) readOptions(ask *wire.Trace) *mistake {
	caps := map[string]*int64{"limit": &ask.Limit, "scanCap": &ask.ScanCap, "byteCap": &ask.ByteCap, "timeout": &ask.TimeoutMs}
	for _, option := range f.options() {
		if strings.TrimSpace(*option.value) == "" {
			continue
		}
		n, err := parseOption(option.name, *option.value)
		switch {
		case err != nil:
			return &mistake{option.name, option.label + ": " + err.Error()}
		case option.name == "watch":
			ask.WatchMs = &n
		default:
			*caps[option.name] = n
		}
	}
	return nil
}

func parseOption(name, text string) (n int64, err error) {
	switch name {
	case "timeout", "watch":
		var d time.Duration
		d, err = amount.ParseDuration(text)
		n = d.Milliseconds()
	case "byteCap":
		n, err = amount.ParseSize(text)
	default:
		n, err = amount.ParseCount(text)
	}
	if err == nil && n <= 0 && name != "watch" {
		err = errors.New("it must be above zero; leave it empty for the default")
	}
	return n, err
}
