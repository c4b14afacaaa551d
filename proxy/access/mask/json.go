package mask

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"

	"kafseek/shared/record"
)

// document masks JSON text. Whatever is not hidden keeps its order, its repeats
// and its digits. Spacing goes, since padding could tell a value's length.
func (m *Mask) document(text []byte, format record.Format) (_ record.Part, ok bool) {
	var compact bytes.Buffer
	if json.Compact(&compact, bytes.TrimPrefix(text, []byte("\ufeff"))) != nil {
		return standIn(withheld), false
	}
	w := walker{in: compact.Bytes(), out: make([]byte, 0, compact.Len()), patterns: m.patterns}
	w.value(m.fields)
	// A pattern may span a name and its value, and then what is left may be no JSON.
	out := m.patterns.replace(w.out)
	if !bytes.Equal(out, w.out) && !json.Valid(out) {
		format = record.Text
	}
	return record.Part{Data: out, Format: format}, true
}

// walker copies JSON that is valid and compact, which also bounds its depth.
type walker struct {
	in, out  []byte
	patterns patterns
}

func (w *walker) copyByte() { w.out, w.in = append(w.out, w.in[0]), w.in[1:] }

func (w *walker) value(paths []fieldPath) {
	opening := w.in[0]
	if opening != '{' && opening != '[' {
		w.scalar(len(paths) > 0)
		return
	}
	for w.copyByte(); w.in[0] != '}' && w.in[0] != ']'; {
		if w.in[0] == ',' {
			w.copyByte()
		}
		if opening == '[' {
			w.value(paths)
		} else {
			w.member(paths)
		}
	}
	w.copyByte()
}

func (w *walker) member(paths []fieldPath) {
	name := string(w.scalar(false))
	inside, hide := descend(paths, name)
	// The decoder lists Protobuf fields that the schema lacks by number, and a path could mean any of them.
	hide = hide || len(paths) > 0 && name == "@unknown"
	if w.copyByte(); !hide {
		w.value(inside)
		return
	}
	for depth := 0; depth > 0 || bytes.IndexByte([]byte(",}"), w.in[0]) < 0; {
		switch token := w.token(); token[0] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	w.out = append(w.out, `"`+masked+`"`...)
}

// scalar copies a string, number or word, and returns its text. If paths lead on
// from it, a string that may hold JSON of its own is hidden whole.
func (w *walker) scalar(pathsLeadOn bool) []byte {
	token := w.token()
	text, escaped := token, false
	if token[0] == '"' {
		if text, escaped = token[1:len(token)-1], bytes.IndexByte(token, '\\') >= 0; escaped {
			text = []byte(gjson.ParseBytes(token).Str)
		}
	}
	shown := []byte(masked)
	if !pathsLeadOn || !mayHoldJSON(text) {
		shown = w.patterns.scrub(text)
	}
	if bytes.Equal(shown, text) && (!escaped || len(w.patterns) == 0) {
		w.out = append(w.out, token...)
	} else {
		w.quote(shown)
	}
	return text
}

// quote escapes no more than it must, so that patterns see what a reader does.
func (w *walker) quote(text []byte) {
	out := bytes.NewBuffer(w.out)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(string(text)) // a string into memory cannot fail
	w.out = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// token takes a string, a number, a word or one punctuation mark.
func (w *walker) token() (token []byte) {
	end := 1
	if w.in[0] == '"' {
		for ; w.in[end] != '"'; end++ {
			if w.in[end] == '\\' {
				end++
			}
		}
		end++
	} else if end = bytes.IndexAny(w.in, "{}[],:"); end < 0 {
		end = len(w.in)
	}
	end = max(end, 1)
	token, w.in = w.in[:end], w.in[end:]
	return token
}
