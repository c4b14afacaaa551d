package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Bounds on the work done at one position of a batch.
const (
	maxSieveLiterals = 2048
	maxSieveChars    = 64
)

// Sieve finds the places in a batch where a match may be, without parsing the
// records. It may wrongly say yes, never wrongly no. It knows only stored bytes,
// so it does not speak for a record that is matched by its decoded text. It is
// safe for concurrent use.
//
// A matching record holds one of the query's required literals. Either that
// literal's window is stored as it reads, and the finder stops there, or one of
// the window's characters is behind a JSON escape, and the filter stops at that.
// From either stop the rest of the literal is checked, allowing for escapes.
type Sieve struct {
	finder  *finder
	escaped map[rune][]spot // the characters under the windows
	meter   *Meter          // or nil
}

// spot is one character of a literal.
type spot struct {
	literal literal
	index   int
}

// Sieve returns the query's literal pre-check, or nil if it has no safe literal.
func (q *Query) Sieve() *Sieve {
	if q.Empty() {
		return nil
	}
	return q.sieve()
}

// Literals spells out the literals of which a match holds at least one, in some
// letter case.
func (s *Sieve) Literals() []string {
	spelt := make([]string, len(s.finder.needles))
	for i, n := range s.finder.needles {
		var text strings.Builder
		for _, c := range n.literal {
			text.WriteString(c.forms()[0])
		}
		spelt[i] = text.String()
	}
	return spelt
}

// The filter's last buckets are kept for escapes, which would blur any literal
// that shared one with them.
const (
	unitEscapeBucket  = buckets - 1
	shortEscapeBucket = buckets - 2
)

func newSieve(root *node) *Sieve {
	required, _ := root.required()
	if required == nil || len(required) > maxSieveLiterals {
		return nil
	}
	literals := make([]literal, len(required))
	for i, l := range required {
		literals[i] = l[max(len(l)-maxSieveChars, 0):]
	}
	s := &Sieve{finder: newFinder(literals, shortEscapeBucket), escaped: map[rune][]spot{}}
	for _, n := range s.finder.needles {
		for k := n.anchor; k < n.reach; k++ {
			for _, form := range n.literal[k].forms() {
				if r, _ := utf8.DecodeRuneInString(form); utf8.ValidString(form) {
					s.watchEscapes(r)
					s.escaped[r] = append(s.escaped[r], spot{n.literal, k})
				}
			}
		}
	}
	s.finder.filter.seal()
	return s
}

// watchEscapes makes the filter stop at each escape that spells r: on the
// backslash of a short one, and on the u of a long one, since the window then
// takes in a third digit, which tells \u00e9 from the escapes of ASCII.
func (s *Sieve) watchEscapes(r rune) {
	if i := strings.IndexRune(shortEscaped, r); i >= 0 {
		s.finder.filter.add(shortEscapeBucket, window{{'\\'}, {shortEscapes[i]}, everyByte, everyByte})
	}
	unit := utf16.AppendRune(nil, r)[0]
	lower, upper := fmt.Sprintf("%04x", unit), fmt.Sprintf("%04X", unit)
	s.finder.filter.add(unitEscapeBucket, window{{'u'}, {lower[0], upper[0]}, {lower[1], upper[1]}, {lower[2], upper[2]}})
	if r == utf8.RuneError { // which half a surrogate pair spells too
		s.finder.filter.add(unitEscapeBucket, window{{'u'}, {'d', 'D'}, everyByte, everyByte})
	}
}

// Pass is one goroutine's walk through one batch.
type Pass struct {
	sieve *Sieve
	data  []byte
	found int // the last answer, len(data) once nothing is left, or noMatch at the start
}

// Over begins a walk through data, which is a whole inflated batch: records
// with their binary framing.
func (s *Sieve) Over(data []byte) Pass { return Pass{sieve: s, data: data, found: noMatch} }

// Next returns the position of a candidate at or after from, or -1. If a record
// within data[from:to] matches, the position is below to. From must not fall
// between calls; no stretch of the batch is then searched twice.
func (p *Pass) Next(from int) int {
	if from > p.found && p.found < len(p.data) {
		p.found = p.sieve.next(p.data, from)
	}
	if p.found == len(p.data) {
		return -1
	}
	return p.found
}

func (s *Sieve) next(data []byte, from int) int {
	filter := &s.finder.filter
	for i := filter.next(data, from); i != noMatch; i = filter.next(data, i+1) {
		if s.meter.spend(len(s.finder.needles)*maxSieveChars) || s.windowAt(data, i) || data[i] == '\\' && s.escapeAt(data, i) || data[i] == 'u' && i > 0 && s.escapeAt(data, i-1) {
			return i
		}
	}
	return len(data)
}

func (s *Sieve) windowAt(data []byte, i int) bool {
	return s.finder.anyAt(data, i, func(n *needle) bool {
		return n.literal[:n.anchor].mayEnd(data, i) && n.literal[n.anchor:].mayBegin(data, i)
	})
}

func (s *Sieve) escapeAt(data []byte, i int) bool {
	r, width := decodeEscape(data[i:])
	return width > 0 && slices.ContainsFunc(s.escaped[r], func(at spot) bool {
		return at.literal[:at.index].mayEnd(data, i) && at.literal[at.index+1:].mayBegin(data, i+width)
	})
}

// mayBegin reports whether l may begin at data[i], with any of its characters
// behind an escape. Where both readings fit, it says yes rather than try both.
func (l literal) mayBegin(data []byte, i int) bool {
	for k := 0; k < len(l) && i != noMatch; k++ {
		next := l[k].after(data, i)
		if byteAt(data, i) == '\\' {
			if r, width := decodeEscape(data[i:]); width > 0 && l[k].isRune(r) {
				if next != noMatch {
					return true
				}
				next = i + width
			}
		}
		i = next
	}
	return i != noMatch
}

// mayEnd is mayBegin backwards, for a literal that ends just before data[i].
func (l literal) mayEnd(data []byte, i int) bool {
	for k := len(l) - 1; k >= 0 && i != noMatch; k-- {
		next := l[k].before(data, i)
		for _, size := range [...]int{shortEscapeBytes, unitEscapeBytes, pairEscapeBytes} {
			if size > i || data[i-size] != '\\' {
				continue
			}
			if r, width := decodeEscape(data[i-size : i]); width == size && l[k].isRune(r) {
				if next != noMatch {
					return true
				}
				next = i - size
			}
		}
		i = next
	}
	return i != noMatch
}
