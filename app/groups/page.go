// Package groups is the list of consumer groups, and the page of one group.
package groups

import (
	"time"

	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/shared/record"
)

// The first words of the two links.
const (
	ListRoute  = "groups"
	GroupRoute = "group"
)

// lagging names the "only with lag" box, and its flag in both links.
const lagging = "lagging"

// section is whichever of the two pages is on show. They share one entry in the navigation.
type section struct {
	page.Page
	list  *listPage
	group *groupPage
}

// NewPage makes the page for both routes.
func NewPage(env page.Env) page.Page {
	list := newList(env)
	return &section{Page: list, list: list, group: &groupPage{env: env}}
}

// Open implements page.Page.
func (s *section) Open(r route.Route) {
	var next page.Page = s.list
	if len(r.Path) > 0 {
		next = s.group
	}
	if next != s.Page {
		s.Leave()
	}
	s.Page = next
	next.Open(r)
}

// Title implements page.Titled.
func (s *section) Title() string {
	if s.Page == s.group {
		return s.group.name
	}
	return ""
}

// Keys implements page.Keyed.
func (s *section) Keys() []page.Binding {
	if s.Page == s.group {
		return nil
	}
	return []page.Binding{{Keys: "/", Does: "go to the filter"}, {Keys: "j k", Does: "next and previous group"}, {Keys: "Enter", Does: "open the group"}}
}

// clock gives the time of a sample in now's zone.
func clock(at record.Instant, now time.Time) string {
	return at.Time().In(now.Location()).Format("15:04:05 MST")
}
