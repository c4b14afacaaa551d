package ui

import (
	"io"

	g "maragu.dev/gomponents"
)

// Icon is the outline of a small picture on a 24 by 24 grid. It is a node, and
// is hidden from screen readers, so put words beside it.
type Icon string

// The icons.
const (
	IconSearch  Icon = "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM20 20l-4-4"
	IconFilter  Icon = "M4 6h16M7 12h10M10 18h4"
	IconLink    Icon = "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1"
	IconCopy    Icon = "M9 9h11v11H9zM5 15H4V4h11v1"
	IconSave    Icon = "M12 4v11M7 10.5l5 5 5-5M5 20h14"
	IconClose   Icon = "M6 6l12 12M18 6 6 18"
	IconExpand  Icon = "M14 4h6v6M20 4l-7 7M10 20H4v-6M4 20l7-7"
	IconDown    Icon = "m6 9 6 6 6-6"
	IconCheck   Icon = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM8 12.5l3 3 5-6"
	IconWarning Icon = "M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1"
	IconFailure Icon = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5v5.5M12 16.4v.1"
	IconClock   Icon = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2"
	IconSpinner Icon = "M12 3a9 9 0 1 1-9 9"
	IconSystem  Icon = "M3 5h18v11H3zM9 20h6M12 16v4"
	IconLight   Icon = "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5"
	IconDark    Icon = "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z"
)

// Render implements gomponents.Node.
func (i Icon) Render(w io.Writer) error {
	class := "icon"
	if i == IconSpinner {
		class = "icon spin"
	}
	return g.El("svg", g.Attr("class", class), g.Attr("viewBox", "0 0 24 24"), g.Attr("aria-hidden", "true"),
		g.El("path", g.Attr("d", string(i)))).Render(w)
}
