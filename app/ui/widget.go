// Package ui holds the widgets that pages share.
package ui

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
)

// Tone is the colour of a state. It always comes with words that say the same.
type Tone string

// The tones.
const (
	Plain   Tone = "plain"
	Good    Tone = "good"
	Busy    Tone = "busy"
	Warning Tone = "warning"
	Failure Tone = "failure"
)

// Icon is the picture that goes with the tone.
func (t Tone) Icon() Icon {
	switch t {
	case Good:
		return IconCheck
	case Busy:
		return IconSpinner
	case Warning:
		return IconWarning
	case Failure:
		return IconFailure
	}
	return IconSearch
}

// Button sends a click with the given name. Its class adds "primary", "quiet" or "small".
func Button(name, class string, content ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Class("button "+class), page.On(page.Click, name), g.Group(content))
}

// IconButton is a Button that shows only a picture.
func IconButton(name, label string, icon Icon, attributes ...g.Node) g.Node {
	return Button(name, "quiet square", h.Aria("label", label), h.Title(label), g.Group(attributes), icon)
}

// TextInput is a field for machine text, which the browser must not correct. Its
// id is also the name of its input events.
func TextInput(id, value string, attributes ...g.Node) g.Node {
	return h.Input(h.Type("text"), h.ID(id), h.Value(value), page.On(page.Input, id),
		h.AutoComplete("off"), h.AutoCapitalize("off"), h.AutoCorrect("off"), h.SpellCheck("false"), g.Group(attributes))
}

// Checkbox is a labelled box whose id is also the name of its input events.
func Checkbox(id, label, hint string, checked bool) g.Node {
	return h.Label(h.Class("check"), h.Title(hint),
		h.Input(h.Type("checkbox"), h.ID(id), page.On(page.Input, id), g.If(checked, h.Checked())), g.Text(label))
}

// AriaFlag is an ARIA attribute that is "true" or "false".
func AriaFlag(name string, on bool) g.Node { return h.Aria(name, strconv.FormatBool(on)) }

// Badge is a word about some data, set apart so that it cannot be taken for the data.
func Badge(tone Tone, word, hint string) g.Node {
	return h.Span(h.Class("badge "+string(tone)), g.If(hint != "", h.Title(hint)), g.Text(word))
}

// Notice is a sentence in a coloured strip, with whatever can be done about it.
func Notice(tone Tone, text string, actions ...g.Node) g.Node {
	return h.Div(h.Class("notice "+string(tone)), g.If(tone == Failure, h.Role("alert")),
		tone.Icon(), h.P(g.Text(Sentence(text))), g.Group(actions))
}

// Blank fills the place of a result that is not there, and says why.
func Blank(tone Tone, title, detail string, actions ...g.Node) g.Node {
	return h.Div(h.Class("blank "+string(tone)), g.If(tone == Failure, h.Role("alert")),
		h.Span(h.Class("blank-icon"), tone.Icon()),
		h.H2(g.Text(title)),
		g.If(detail != "", h.P(g.Text(Sentence(detail)))),
		h.Div(h.Class("actions"), g.Group(actions)))
}

// Sentence gives an error's text a capital letter, unless it starts with a name or an address.
func Sentence(text string) string {
	for i, r := range text {
		if r == ' ' && i > 0 {
			first, size := utf8.DecodeRuneInString(text)
			return string(unicode.ToUpper(first)) + text[size:]
		}
		if !unicode.IsLetter(r) {
			break
		}
	}
	return text
}
