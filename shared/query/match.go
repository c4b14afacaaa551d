package query

import (
	"cmp"

	"kafseek/shared/record"
)

// Match reports whether the record satisfies the query. It keeps none of the
// record's bytes and does not usually allocate.
func (q *Query) Match(r *record.Record) bool { return q.Empty() || q.root.match(r, q.meter) }

func (n *node) match(r *record.Record, m *Meter) bool {
	switch n.kind {
	case termNode:
		return n.term.match(r, m)
	case notNode:
		return !n.kids[0].match(r, m)
	}
	decisive := n.kind == orNode
	for _, kid := range n.kids {
		if kid.match(r, m) == decisive {
			return decisive
		}
	}
	return !decisive
}

// prepare compiles what match needs.
func (t *term) prepare(fold bool) {
	t.fold = fold
	t.name = newLiteral(t.header, true)
	for i := range t.path {
		t.path[i].match = newLiteral(t.path[i].name, fold)
	}
	if number, ok := parseDecimal([]byte(t.text)); ok && t.subject == inField && t.op != contains {
		t.number = &number
	}
	switch {
	case t.regex:
		t.pattern = regexPattern(t.regexSource())
	case t.op == contains || t.op == equal || t.op == unequal:
		t.pattern = textPattern(t.text, fold, t.op != contains)
	}
}

func (t *term) regexSource() string {
	if t.fold {
		return "(?i)" + t.text
	}
	return t.text
}

func (t *term) match(r *record.Record, m *Meter) bool {
	if m.spend(len(r.Key.Data) + len(r.Value.Data) + len(r.Headers)) {
		return false
	}
	switch t.subject {
	case anywhere:
		return t.matchAnywhere(r, m)
	case inKey:
		return t.matchPart(r.Key, m)
	case inValue:
		return t.matchPart(r.Value, m)
	case inHeader:
		for i := range r.Headers {
			if h := &r.Headers[i]; t.name.equals(h.Name) && (t.op == exists || t.matchPart(h.Value, m)) {
				return true
			}
		}
		return false
	case inField:
		return t.matchField(r.Value, m)
	}
	return t.matchFact(r)
}

func (t *term) matchAnywhere(r *record.Record, m *Meter) bool {
	if t.pattern.matchesPart(r.Key, m) || t.pattern.matchesPart(r.Value, m) {
		return true
	}
	for i := range r.Headers {
		if h := &r.Headers[i]; t.pattern.matchesPart(namePart(h), m) || t.pattern.matchesPart(h.Value, m) {
			return true
		}
	}
	return false
}

// namePart is a header's name as a part. A name is always shown as text, and is never null.
func namePart(h *record.Header) record.Part {
	if h.Name == nil {
		return record.Part{Data: []byte{}, Format: record.Text}
	}
	return record.Part{Data: h.Name, Format: record.Text}
}

func (t *term) matchPart(part record.Part, m *Meter) bool {
	return !part.Null() && (t.op == exists || t.pattern.matchesPart(part, m) != (t.op == unequal))
}

func (t *term) matchFact(r *record.Record) bool {
	switch t.subject {
	case isTombstone:
		return r.Value.Null()
	case isAborted:
		return r.Aborted
	case isPending:
		return r.Pending
	case isUndecoded:
		return r.Undecoded
	}
	size := r.Key.Size() + r.Value.Size()
	for _, h := range r.Headers {
		size += len(h.Name) + h.Value.Size()
	}
	return t.op.accepts(cmp.Compare(int64(size), t.size))
}
