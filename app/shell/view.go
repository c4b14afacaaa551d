package shell

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"kafseek/app/client"
	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/app/ui"
)

// View gives every region on the screen, starting with the one that index.html holds.
func (s *Shell) View() []page.Region {
	regions := []page.Region{page.Draw("app",
		h.Header(h.ID("header"), h.Class("header"),
			h.A(h.Class("brand"), h.Href("#/"), h.Img(h.Src("icon.svg"), h.Alt("")), h.Span(g.Text("Kafseek"))),
			s.navigation(), s.connection(), s.themes()),
		h.Div(h.ID("banner"), s.banner()),
		h.Main(page.Slot(page.Main), h.TabIndex("-1")),
		h.Div(h.ID("toast"), h.Aria("live", "polite"), g.If(s.toast != "", h.P(g.Text(s.toast)))),
	)}
	if s.current < 0 {
		return append(regions, page.Draw(page.Main,
			ui.Blank(ui.Failure, "This link cannot be opened", s.problem, h.A(h.Class("button"), h.Href("#/"), g.Text("Go to the first page")))))
	}
	return append(regions, s.pages[s.current].View()...)
}

func (s *Shell) navigation() g.Node {
	var links g.Group
	for i, section := range s.sections {
		if section.Label != "" {
			links = append(links, h.A(h.Href(route.Route{Page: section.Routes[0]}.String()),
				g.If(i == s.current, h.Aria("current", "page")), g.Text(section.Label)))
		}
	}
	return h.Nav(h.Aria("label", "Pages"), links)
}

func (s *Shell) connection() g.Node {
	tone, word := ui.Failure, "Offline"
	switch s.env.Client.State() {
	case client.Online:
		tone, word = ui.Good, "Connected"
	case client.Connecting:
		tone, word = ui.Warning, "Connecting…"
	case client.Outdated:
		word = "Out of date"
	}
	hello := s.env.Client.Hello()
	return h.Div(h.Class("connection "+string(tone)), g.If(hello.Version != "", h.Title("Kafseek proxy "+hello.Version)),
		h.Span(h.Class("cluster"), g.Text(hello.Cluster)), h.Span(h.Class("state"), g.Text(word)))
}

func (s *Shell) banner() g.Node {
	switch proxy := s.env.Client; {
	case proxy.State() == client.Outdated:
		return ui.Notice(ui.Failure, proxy.Problem(), ui.Button("reload", "small", g.Text("Reload")))
	case proxy.Problem() != "":
		return ui.Notice(ui.Failure, proxy.Problem(), ui.Button("reconnect", "small", g.Text("Reconnect")))
	}
	return nil
}

func (s *Shell) themes() g.Node {
	theme := func(name, label string, icon ui.Icon) g.Node {
		return ui.IconButton("theme", label, icon, page.Value(name), ui.AriaFlag("pressed", s.env.Browser.Theme() == name))
	}
	return h.Div(h.Class("segments"), h.Role("group"), h.Aria("label", "Theme"),
		theme("system", "System theme", ui.IconSystem),
		theme("light", "Light theme", ui.IconLight),
		theme("dark", "Dark theme", ui.IconDark))
}
