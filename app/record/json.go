package record

import (
	"bytes"
	"strings"

	"kafseek/app/ui"
)

// deepestIndent keeps the layout of absurdly nested JSON from growing with the square of its size.
const deepestIndent = 24

const jsonSpace = " \t\r\n"

// paintJSON lays out JSON, which may stop short, by changing only the space
// between its tokens. No number or escape is ever parsed, so none can change.
func paintJSON(p *ui.Painter, data []byte, coloured bool) {
	depth, blockStart := 0, 0
	var previous byte
	for from := skipSpace(data, 0); from < len(data); {
		to := tokenEnd(data, from)
		next, first := skipSpace(data, to), data[from]
		opened, closing := previous == '{' || previous == '[', first == '}' || first == ']'
		if opened {
			depth++
		}
		if closing {
			depth--
		}
		if opened != closing || previous == ',' {
			p.Markup("\n")
			if from-blockStart > blockBytes {
				p.Markup(nextBlock)
				blockStart = from
			}
			p.Markup(strings.Repeat("  ", min(max(depth, 0), deepestIndent)))
		}
		if class := tokenClass(first, next < len(data) && data[next] == ':'); coloured && class != "" && to-from <= blockBytes {
			p.Markup(`<span class="` + class + `">`)
			p.Paint(ui.Lines, from, to)
			p.Markup(`</span>`)
		} else {
			paintText(p, data, from, to)
		}
		if first == ':' {
			p.Markup(" ")
		}
		previous, from = first, next
	}
}

func skipSpace(data []byte, i int) int {
	return len(data) - len(bytes.TrimLeft(data[i:], jsonSpace))
}

func tokenEnd(data []byte, from int) int {
	if data[from] != '"' {
		length := bytes.IndexAny(data[from:], `{}[],:"`+jsonSpace)
		if length < 0 {
			return len(data)
		}
		return from + max(length, 1)
	}
	for i := from + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

func tokenClass(first byte, beforeColon bool) string {
	switch {
	case first == '"' && beforeColon:
		return "json-name"
	case first == '"':
		return "json-string"
	case first == '-' || first >= '0' && first <= '9':
		return "json-number"
	case first == 't' || first == 'f' || first == 'n':
		return "json-word"
	}
	return ""
}
