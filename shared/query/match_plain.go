package query

import (
	"bytes"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"kafseek/shared/record"
)

// MatchPlain is Match written the obvious way, with none of its shortcuts. It
// is slow, and is the reference that tests compare Match and the Sieve with.
func (q *Query) MatchPlain(r *record.Record) bool { return q.Empty() || q.root.plain(r) }

func (n *node) plain(r *record.Record) bool {
	switch n.kind {
	case orNode:
		return slices.ContainsFunc(n.kids, func(kid *node) bool { return kid.plain(r) })
	case andNode:
		return !slices.ContainsFunc(n.kids, func(kid *node) bool { return !kid.plain(r) })
	case notNode:
		return !n.kids[0].plain(r)
	}
	return n.term.plain(r)
}

func (t *term) plain(r *record.Record) bool {
	var parts []record.Part
	switch t.subject {
	case anywhere:
		parts = append(parts, r.Key, r.Value)
		for _, h := range r.Headers {
			parts = append(parts, namePart(&h), h.Value)
		}
	case inKey:
		parts = append(parts, r.Key)
	case inValue:
		parts = append(parts, r.Value)
	case inHeader:
		for _, h := range r.Headers {
			if plainEqual(string(h.Name), t.header, true) {
				parts = append(parts, h.Value)
			}
		}
		if t.op == exists {
			return len(parts) > 0
		}
	case inField:
		body := bytes.TrimPrefix(r.Value.Data, []byte("\ufeff"))
		return r.Value.Kind().IsJSON() && slices.ContainsFunc(t.plainFields(body, t.path), t.plainField)
	default:
		return t.matchFact(r)
	}
	return slices.ContainsFunc(parts, t.plainPart)
}

func (t *term) plainPart(part record.Part) bool {
	if part.Null() || t.op == exists {
		return !part.Null()
	}
	readings := []string{string(part.Data)}
	switch kind := part.Kind(); {
	case kind.IsJSON():
		readings = append(readings, plainUnescape(string(part.Data)))
	case kind == record.Binary:
		readings = append(readings, string(record.AppendHex(nil, part.Data)))
	}
	return slices.ContainsFunc(readings, t.plainText) != (t.op == unequal)
}

func (t *term) plainText(text string) bool {
	switch {
	case t.regex:
		return regexp.MustCompile(t.regexSource()).MatchString(text)
	case t.op != contains:
		return plainEqual(text, t.text, t.fold)
	}
	for i := range len(text) + 1 {
		if _, found := plainCutPrefix(text[i:], t.text, t.fold); found {
			return true
		}
	}
	return false
}

func plainEqual(text, want string, fold bool) bool {
	rest, found := plainCutPrefix(text, want, fold)
	return found && rest == ""
}

func plainCutPrefix(text, prefix string, fold bool) (rest string, found bool) {
	for prefix != "" {
		_, n := utf8.DecodeRuneInString(prefix)
		_, m := utf8.DecodeRuneInString(text)
		want, got := prefix[:n], text[:m]
		switch {
		case strings.HasPrefix(text, want):
			m = n
		case !fold || !utf8.ValidString(want) || !utf8.ValidString(got) || !strings.EqualFold(want, got):
			return "", false
		}
		text, prefix = text[m:], prefix[n:]
	}
	return text, true
}

// plainUnescape has encoding/json read each run of escapes.
func plainUnescape(text string) string {
	escapes := regexp.MustCompile(`(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+`)
	return escapes.ReplaceAllStringFunc(text, func(run string) (meant string) {
		if json.Unmarshal([]byte(`"`+run+`"`), &meant) != nil {
			return run
		}
		return meant
	})
}

// plainFields lists the values at path, as far as doc is well formed.
func (t *term) plainFields(doc []byte, path []step) (values []string) {
	if len(path) == 0 {
		return []string{string(doc)}
	}
	s, opening := path[0], json.Delim('[')
	if s.index == member {
		opening = '{'
	}
	in := json.NewDecoder(bytes.NewReader(doc))
	if token, _ := in.Token(); token != opening {
		return nil
	}
	for n := 0; in.More(); n++ {
		wanted := s.index == everyElement || s.index == n
		if s.index == member {
			token, _ := in.Token()
			name, _ := token.(string)
			wanted = plainEqual(name, s.name, t.fold)
		}
		var value json.RawMessage
		if in.Decode(&value) != nil {
			break
		}
		if wanted {
			values = append(values, t.plainFields(value, path[1:])...)
		}
	}
	return values
}

func (t *term) plainField(raw string) bool {
	isString := raw[0] == '"'
	if isString {
		raw = raw[1 : len(raw)-1]
	}
	text := plainUnescape(raw)
	got, want := plainNumber(text), plainNumber(t.text)
	switch {
	case t.op == exists:
		return true
	case t.op != contains && got != nil && want != nil && (!isString || t.op.orders()):
		return t.op.accepts(got.Cmp(want))
	case t.op.orders():
		return isString && want == nil && t.op.accepts(strings.Compare(text, t.text))
	}
	return t.plainText(text) != (t.op == unequal)
}

func plainNumber(text string) *big.Rat {
	if !regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?$`).MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}
