package record

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/app/ui"
)

// Page is #/record/TOPIC/PARTITION/OFFSET.
type Page struct {
	panel   *Panel
	problem error // with the link
}

// NewPage makes the page.
func NewPage(env page.Env) page.Page { return &Page{panel: &Panel{env: env}} }

// Open implements page.Page.
func (p *Page) Open(r route.Route) {
	p.panel.Close()
	at, err := ParsePath(r.Path)
	if p.problem = err; err == nil {
		at.TopicID = strings.TrimSpace(r.Get("topicId"))
		p.panel.Fetch(at)
	}
}

// Leave implements page.Page.
func (p *Page) Leave() { p.panel.Close() }

// Handle implements page.Page.
func (p *Page) Handle(e page.Event) bool { return p.panel.Handle(e) }

// View implements page.Page.
func (p *Page) View() []page.Region {
	if p.problem != nil {
		return []page.Region{page.Draw(page.Main, ui.Blank(ui.Failure, "This link names no record", p.problem.Error()))}
	}
	return []page.Region{
		page.Draw(page.Main, h.Div(h.ID("record-page"),
			h.H1(h.Class("unseen"), g.Text("Record")),
			h.Article(page.Slot("record"), h.Class("record card")))),
		p.panel.View("record"),
	}
}
