package record

import (
	"bytes"
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/ui"
	"kafseek/shared/amount"
	"kafseek/shared/record"
)

const (
	mostMarks = 1000
	// blockBytes is about how much goes in one block. The browser lays out only the blocks in view.
	blockBytes = 16 << 10
	// Beyond these sizes the markup would be too much for a tab.
	mostColoured = 256 << 10
	mostText     = 16 << 20
	mostBinary   = 1 << 20

	// A longer field scrolls in a box of its own, which opens at the match.
	longText   = 4 << 10
	longBinary = 256

	openBlock = `<span class="block">`
	nextBlock = `</span>` + openBlock
)

// content shows a whole field in the way that suits its format.
func (p *Panel) content(field *record.Field, part record.Part, found ui.Found) g.Node {
	if badge := ui.Absent(field); badge != nil {
		return badge
	}
	binary := field.Format == record.Binary
	data := part.Data[:ui.CharacterStart(part.Data, min(len(part.Data), mostText))]
	if binary {
		data = part.Data[:min(len(part.Data), mostBinary)]
	}
	long := len(data) > longText || binary && len(data) > longBinary
	painter := ui.NewPainter(data, found.Spans)
	painter.Markup(openBlock)
	switch {
	case binary:
		paintHex(painter, len(data), field.Start, p.hexLine())
	case field.Format == record.JSON && field.Start == 0: // from the middle, nothing tells a string from the rest
		paintJSON(painter, data, len(data) <= mostColoured)
	default:
		paintText(painter, data, 0, len(data))
	}
	painter.Markup(`</span>`)
	return g.Group{
		g.If(field.Error != "", ui.Notice(ui.Warning, "Not decoded: "+field.Error)),
		g.If(len(data) < len(part.Data), ui.Notice(ui.Warning, "Only the first "+amount.Size(int64(len(data)))+" is drawn. Copy takes all of it.")),
		h.Pre(c.Classes{"hex": binary, "long": long}, g.If(long, g.Group{page.CentreMark(), h.TabIndex("0")}), painter.Node()),
		g.If(binary && !field.Truncated, readings(data)),
	}
}

// paintText starts a new block now and then, at a line end if there is one.
func paintText(p *ui.Painter, data []byte, from, to int) {
	for to-from > blockBytes {
		end := ui.CharacterStart(data, from+blockBytes)
		if line := bytes.LastIndexByte(data[from:end], '\n'); line >= 0 {
			end = from + line + 1
		}
		p.Paint(ui.Lines, from, end)
		p.Markup(nextBlock)
		from = end
	}
	p.Paint(ui.Lines, from, to)
}

// hexLine is how many bytes fit on a line of a dump.
func (p *Panel) hexLine() int {
	if p.beside {
		return 8
	}
	return 16
}

// paintHex writes a dump: position, digits and readable bytes. A short field needs only its digits.
func paintHex(p *ui.Painter, size, start, hexLine int) {
	if size <= 8 {
		p.Paint(ui.Hex, 0, size)
		p.Markup(` <span class="dim">`)
		p.Paint(ui.Readable, 0, size)
		p.Markup(`</span>`)
		return
	}
	for from := 0; from < size; from += hexLine {
		to := min(from+hexLine, size)
		if from > 0 && from%(blockBytes/4) == 0 {
			p.Markup(nextBlock)
		}
		p.Markup(fmt.Sprintf(`<span class="dim">%04x</span>  `, start+from))
		p.Paint(ui.Hex, from, to)
		p.Markup(fmt.Sprintf(`%*s <span class="dim">`, 3*(from+hexLine-to), ""))
		p.Paint(ui.Readable, from, to)
		p.Markup("</span>\n")
	}
}

// readings offers the integer that Kafka's own serialisers would have written as these bytes.
func readings(data []byte) g.Node {
	if n := len(data); n != 2 && n != 4 && n != 8 {
		return nil
	}
	var unsigned uint64
	for _, b := range data {
		unsigned = unsigned<<8 | uint64(b)
	}
	bits := 8 * len(data)
	signed := int64(unsigned) << (64 - bits) >> (64 - bits)
	return h.P(h.Class("reading"), g.Textf("As a big-endian %d-bit integer: ", bits), h.B(g.Text(strconv.FormatInt(signed, 10))),
		g.If(signed < 0, g.Group{g.Text(", or unsigned "), h.B(g.Text(strconv.FormatUint(unsigned, 10)))}))
}
