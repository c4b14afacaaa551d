package ui

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// faultContext is how many bytes of a long query are shown on each side of its fault.
const faultContext = 60

// Fault repeats a query with the bytes from..to underlined, and says what is wrong there.
func Fault(id, text string, from, to int, message string) g.Node {
	from = min(max(from, 0), len(text))
	to = min(max(to, from), from+2*faultContext, len(text))
	spot := text[from:to]
	if strings.TrimSpace(spot) == "" {
		spot = "\u00a0\u00a0" // something is missing here, and a line needs a width
	}
	whole := func(s string) g.Node { return g.Text(strings.ToValidUTF8(s, "")) }
	return h.Div(h.ID(id), h.Class("notice failure"), h.Role("alert"), IconFailure,
		h.P(
			h.Code(h.Class("echo"),
				whole(text[max(from-faultContext, 0):from]), h.U(whole(spot)), whole(text[to:min(to+faultContext, len(text))])),
			g.Text(" "+Sentence(message))))
}
