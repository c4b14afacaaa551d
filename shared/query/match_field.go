package query

import (
	"bytes"

	"kafseek/shared/record"
)

func (t *term) matchField(value record.Part, m *Meter) bool {
	return eachField(value.Data, t.path, func(at Span) bool {
		return t.acceptsField(value.Data[at.From:at.To], m)
	}) && value.Kind().IsJSON()
}

// acceptsField tests one JSON value, given as stored.
func (t *term) acceptsField(raw []byte, m *Meter) bool {
	switch {
	case t.op == exists:
		return true
	case raw[0] == '"':
		return unescaped(raw[1:len(raw)-1], func(text []byte) bool { return t.acceptsString(text, m) })
	case t.number != nil:
		if number, ok := parseDecimal(raw); ok {
			return t.op.accepts(number.compare(*t.number))
		}
	}
	return !t.op.orders() && unescaped(raw, func(text []byte) bool { return t.pattern.matches(text, m) }) != (t.op == unequal)
}

// acceptsString tests the text of a JSON string. Producers put long and exact
// numbers in strings, so those are ordered as numbers. They are not equated as
// numbers, since the postcode "01234" is not "1234".
func (t *term) acceptsString(text []byte, m *Meter) bool {
	switch {
	case !t.op.orders():
		return t.pattern.matches(text, m) != (t.op == unequal)
	case t.number != nil:
		number, ok := parseDecimal(text)
		return ok && t.op.accepts(number.compare(*t.number))
	}
	return t.op.accepts(bytes.Compare(text, []byte(t.text)))
}
