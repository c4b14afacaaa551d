package record

import (
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/app/ui"
	"kafseek/shared/wire"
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
	p.panel.tab = recordTab
	p.problem = p.panel.follow(r)
}

// follow opens what link wrote.
func (p *Panel) follow(r route.Route) error {
	get := func(name string) string { return strings.TrimSpace(r.Get(name)) }
	at, err := ParsePath(r.Path)
	t, v := tab(strings.ToLower(get("show"))), view(strings.ToLower(get("view")))
	var pinned wire.Get
	switch {
	case err != nil:
	case !slices.Contains([]tab{recordTab, aroundTab, keyTab, compareTab}, t):
		err = fmt.Errorf("the link has show=%.40s, but show can only be around, key or diff", t)
	case !slices.Contains([]view{readView, rawView, hexView}, v):
		err = fmt.Errorf("the link has view=%.40s, but view can only be raw or hex", v)
	case get("pin") != "" || t == compareTab:
		if pinned, err = ParsePath(strings.Split(get("pin"), "/")); err != nil {
			err = fmt.Errorf("in the link's pin, %w", err)
		}
	}
	if err != nil {
		return err
	}
	at.TopicID, pinned.TopicID = get("topicId"), get("pinTopicId")
	p.SetFormats(wire.Formats{KeyFormat: get("keyFormat"), ValueFormat: get("valueFormat")})
	p.Fetch(at)
	if pinned.Topic == "" {
		p.unpin()
	} else if p.pin == nil || p.pin.at != pinned {
		p.pinAt(pinned)
	}
	p.tab, p.view = t, v
	return nil
}

// link is the page of a record as the panel would show it: in the open tab if sameTab is set.
func (p *Panel) link(at wire.Get, sameTab bool) string {
	r := linkTo(at)
	setFormats(&r, p.chosen)
	r.Set("view", string(p.view))
	if sameTab {
		r.Set("show", string(p.tab))
	} else {
		r.Set("show", string(p.nextTab()))
	}
	if p.pin != nil {
		r.Set("pin", strings.Join(Path(p.pin.at), "/"))
		r.Set("pinTopicId", p.pin.at.TopicID)
	}
	return r.String()
}

// Leave implements page.Page.
func (p *Page) Leave() { p.panel.Close() }

// Handle implements page.Page.
func (p *Page) Handle(e page.Event) bool {
	before := p.panel.link(p.panel.at, true)
	taken := p.panel.Handle(e)
	if after := p.panel.link(p.panel.at, true); after != before {
		p.panel.env.Browser.Replace(after)
	}
	return taken
}

// Keys implements page.Keyed.
func (p *Page) Keys() []page.Binding { return Keys() }

// Title implements page.Titled.
func (p *Page) Title() string {
	if p.problem != nil {
		return "Record"
	}
	return name(p.panel.at)
}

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
