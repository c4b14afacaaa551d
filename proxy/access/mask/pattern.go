package mask

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type patterns []*regexp.Regexp

// parsePattern also refuses the slips that would compile, and then hide nothing.
func parsePattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	switch {
	case err != nil:
		return nil, err
	case pattern.MatchString(""):
		return nil, errors.New("it matches empty text")
	case strings.ContainsAny(text, "\b\r\n"):
		return nil, errors.New(`it holds a backspace or a line break; write it on one line in single quotes, where YAML leaves \b alone`)
	case wrapped.MatchString(text):
		return nil, errors.New("leave out the slashes or curly quotes round it; if they are to be matched, write the first in brackets, as [/]")
	}
	return pattern, nil
}

var wrapped = regexp.MustCompile(`^(/.+/i?|[“‘].*[”’])$`)

// scrub replaces every match. Text that has other matches once its JSON escapes
// are read, as a logged or twice-encoded document may, goes whole.
func (ps patterns) scrub(text []byte) []byte {
	if len(ps) == 0 {
		return text
	}
	const mostLayers = 8
	for plain, layer := text, 0; bytes.IndexByte(plain, '\\') >= 0 && escapes.Match(plain); layer++ {
		plain = escapes.ReplaceAllFunc(plain, func(run []byte) []byte { return []byte(gjson.Parse(`"` + string(run) + `"`).Str) })
		if layer == mostLayers || !slices.EqualFunc(ps.matches(plain), ps.matches(text), bytes.Equal) {
			return []byte(masked)
		}
	}
	return ps.replace(text)
}

func (ps patterns) matches(text []byte) (found [][]byte) {
	for _, p := range ps {
		found = append(found, p.FindAll(text, -1)...)
	}
	return found
}

var escapes = regexp.MustCompile(`(?:\\(?:u[[:xdigit:]]{4}|["\\/bfnrt]))+`)

// replace finds all matches before it changes any, so that one pattern cannot
// break up what another would hide.
func (ps patterns) replace(text []byte) []byte {
	spans := ps.spans(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	var out []byte
	done := 0
	for i, span := range spans {
		if i == 0 || span[0] > done {
			out = append(append(out, text[done:span[0]]...), masked...)
		}
		done = max(done, span[1])
	}
	return append(out, text[done:]...)
}

func (ps patterns) spans(text []byte) (spans [][]int) {
	for _, p := range ps {
		spans = append(spans, p.FindAllIndex(text, -1)...)
	}
	return spans
}
