package query

import "bytes"

// Walking returns the position after a value, or one of these.
const (
	cutShort = -1 // the data ends or stops being JSON
	stopped  = -2 // the visitor has had enough
)

// eachField calls enough with the place of each value at path, in order, and
// stops and returns true as soon as enough does. It reads data once, without
// validating it, and recurses only as deep as the path.
func eachField(data []byte, path []step, enough func(Span) bool) bool {
	start := len(data) - len(bytes.TrimPrefix(data, []byte("\ufeff")))
	return walk(data, pastBlanks(data, start), path, enough) == stopped
}

func walk(data []byte, i int, path []step, enough func(Span) bool) int {
	if len(path) == 0 {
		end := valueEnd(data, i)
		if end != cutShort && enough(Span{i, end}) {
			return stopped
		}
		return end
	}
	s := &path[0]
	opening, closing := byte('['), byte(']')
	if s.index == member {
		opening, closing = '{', '}'
	}
	if byteAt(data, i) != opening {
		return valueEnd(data, i)
	}
	i = pastBlanks(data, i+1)
	for n := 0; byteAt(data, i) != closing; n++ {
		wanted := s.index == everyElement || s.index == n
		if s.index == member {
			if i, wanted = s.pastName(data, i); i == cutShort {
				return cutShort
			}
		}
		if wanted {
			i = walk(data, i, path[1:], enough)
		} else {
			i = valueEnd(data, i)
		}
		if i < 0 {
			return i
		}
		if i = pastBlanks(data, i); byteAt(data, i) == ',' {
			i = pastBlanks(data, i+1)
		}
	}
	return i + 1
}

// pastName steps from a member's name to its value, and reports whether the
// name is the one that s asks for.
func (s *step) pastName(data []byte, i int) (value int, wanted bool) {
	if byteAt(data, i) != '"' {
		return cutShort, false
	}
	end := stringEnd(data, i)
	if end == cutShort {
		return cutShort, false
	}
	colon := pastBlanks(data, end)
	if byteAt(data, colon) != ':' {
		return cutShort, false
	}
	return pastBlanks(data, colon+1), unescaped(data[i+1:end-1], s.match.equals)
}

func isBlank(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

func pastBlanks(data []byte, i int) int {
	for i < len(data) && isBlank(data[i]) {
		i++
	}
	return i
}

// valueEnd returns the end of the value that begins at i. A number that runs
// into the end of data may have lost digits, so it counts as cut short.
func valueEnd(data []byte, i int) int {
	switch byteAt(data, i) {
	case '"':
		return stringEnd(data, i)
	case '{', '[':
		return nestEnd(data, i)
	case ',', '}', ']':
		return cutShort
	}
	for end := i + 1; end < len(data); end++ {
		if b := data[end]; b == ',' || b == '}' || b == ']' || isBlank(b) {
			return end
		}
	}
	return cutShort
}

func stringEnd(data []byte, i int) int {
	for i++; i < len(data); i++ {
		switch data[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return cutShort
}

func nestEnd(data []byte, i int) int {
	for depth := 0; i != cutShort && i < len(data); {
		switch data[i] {
		case '"':
			i = stringEnd(data, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		i++
	}
	return cutShort
}
