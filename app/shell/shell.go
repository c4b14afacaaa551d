// Package shell is what surrounds every page: the header, the navigation, the
// state of the connection and the choice of theme.
package shell

import (
	"fmt"
	"slices"
	"time"

	"kafseek/app/client"
	"kafseek/app/page"
	"kafseek/app/route"
)

// Section joins a page to the shell.
type Section struct {
	// Routes are the first words of the links that the page opens.
	Routes []string
	// Label names the page in the navigation, where it links to its first
	// route. A page without one is reached only by links.
	Label string
	New   func(page.Env) page.Page
}

const toastTime = 2500 * time.Millisecond

// Shell is the whole program.
type Shell struct {
	env      page.Env
	sections []Section
	pages    []page.Page

	current   int    // index into sections, or -1
	problem   string // why no page is shown
	toast     string
	stopToast func()
}

// New connects to the proxy and makes the pages. The first section is the home page.
func New(browser page.Browser, proxy *client.Client, sections ...Section) *Shell {
	s := &Shell{sections: sections, current: -1, stopToast: func() {}}
	s.env = page.Env{Browser: browser, Client: proxy, Notify: s.notify}
	for _, section := range sections {
		s.pages = append(s.pages, section.New(s.env))
	}
	proxy.Connect()
	return s
}

// Open shows the page that a link names.
func (s *Shell) Open(link string) {
	r, next, err := s.find(link)
	if s.current >= 0 && s.current != next {
		s.pages[s.current].Leave()
	}
	s.current = next
	if err != nil {
		s.problem = err.Error()
		return
	}
	s.pages[next].Open(r)
}

func (s *Shell) find(link string) (route.Route, int, error) {
	r, err := route.Parse(link)
	if err != nil {
		return r, -1, err
	}
	if r.Page == "" {
		r.Page = s.sections[0].Routes[0]
	}
	i := slices.IndexFunc(s.sections, func(section Section) bool { return slices.Contains(section.Routes, r.Page) })
	if i < 0 {
		return r, -1, fmt.Errorf("there is no page called %.40q", r.Page)
	}
	return r, i, nil
}

// Handle takes the header's events and passes the rest to the page.
func (s *Shell) Handle(e page.Event) bool {
	switch e.Name {
	case "theme":
		s.env.Browser.SetTheme(e.Value)
	case "reconnect":
		s.env.Client.Connect()
	case "reload":
		s.env.Browser.Reload()
	default:
		return s.current >= 0 && s.pages[s.current].Handle(e)
	}
	return true
}

func (s *Shell) notify(text string) {
	s.stopToast()
	s.toast = text
	s.stopToast = s.env.Browser.After(toastTime, func() { s.toast = "" })
}
