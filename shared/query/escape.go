package query

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// In JSON, a backslash before shortEscapes[i] spells shortEscaped[i].
const (
	shortEscapes = `"\/bfnrt`
	shortEscaped = "\"\\/\b\f\n\r\t"
)

// The lengths of \n, \u00e9 and \ud83d\ude00.
const (
	shortEscapeBytes = 2
	unitEscapeBytes  = 6
	pairEscapeBytes  = 12
)

// decodeEscape reads the JSON escape at the start of data. The width is 0 if
// there is none. Half a surrogate pair spells U+FFFD, as in encoding/json.
func decodeEscape(data []byte) (r rune, width int) {
	if len(data) < shortEscapeBytes || data[0] != '\\' {
		return 0, 0
	}
	if data[1] != 'u' {
		if i := strings.IndexByte(shortEscapes, data[1]); i >= 0 {
			return rune(shortEscaped[i]), shortEscapeBytes
		}
		return 0, 0
	}
	switch r = decodeUnit(data); {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, unitEscapeBytes
	}
	if r = utf16.DecodeRune(r, decodeUnit(data[unitEscapeBytes:])); r != utf8.RuneError {
		return r, pairEscapeBytes
	}
	return r, unitEscapeBytes
}

// decodeUnit reads \uXXXX, or returns a negative number.
func decodeUnit(data []byte) rune {
	if len(data) < unitEscapeBytes || data[0] != '\\' || data[1] != 'u' {
		return -1
	}
	return hexValue(data[2])<<12 | hexValue(data[3])<<8 | hexValue(data[4])<<4 | hexValue(data[5])
}

// hexValue returns -1 for a byte that is no hex digit.
func hexValue(b byte) rune {
	switch lower := b | 0x20; {
	case '0' <= b && b <= '9':
		return rune(b - '0')
	case 'a' <= lower && lower <= 'f':
		return rune(lower-'a') + 10
	}
	return -1
}

func hasBackslash(data []byte) bool { return bytes.IndexByte(data, '\\') >= 0 }

// nextEscape finds the first escape from i on. Without one, at is len(data).
func nextEscape(data []byte, i int) (at int, r rune, width int) {
	for ; ; i++ {
		skip := bytes.IndexByte(data[i:], '\\')
		if skip < 0 {
			return len(data), 0, 0
		}
		i += skip
		if r, width = decodeEscape(data[i:]); width > 0 {
			return i, r, width
		}
	}
}

// appendUnescaped appends JSON text with its escapes undone. It does not look
// for strings, so it works on a stretch cut from anywhere.
func appendUnescaped(dst, data []byte) []byte {
	for i := 0; i < len(data); {
		at, r, width := nextEscape(data, i)
		if dst = append(dst, data[i:at]...); width > 0 {
			dst = utf8.AppendRune(dst, r)
		}
		i = at + width
	}
	return dst
}

// restoreEscapes turns sorted, merged spans of the unescaped text into spans of
// data. A span that touches part of an escape takes all of it.
func restoreEscapes(spans []Span, data []byte) {
	at, r, width := nextEscape(data, 0)
	shift := 0 // how much longer data is than the text, before that escape
	locate := func(pos int, isEnd bool) int {
		for width > 0 && pos+shift >= at+utf8.RuneLen(r) {
			shift += width - utf8.RuneLen(r)
			at, r, width = nextEscape(data, at+width)
		}
		switch {
		case pos+shift <= at:
			return pos + shift
		case isEnd:
			return at + width
		}
		return at
	}
	for i, s := range spans {
		spans[i] = Span{locate(s.From, false), locate(s.To, true)}
	}
}
