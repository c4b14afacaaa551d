// Package topics holds the pages about topics: their list, one topic, and the count of its records.
package topics

import (
	"kafseek/app/page"
	"kafseek/app/route"
)

// The first words of the pages' links.
const (
	ListRoute  = "topics"
	TopicRoute = "topic"
	CountRoute = "count"
)

// Page shows whichever of the three a link names, so that they share a place in the navigation.
type Page struct {
	page.Page
	list  *list
	topic *topic
}

// NewPage makes the page.
func NewPage(env page.Env) page.Page {
	p := &Page{list: &list{env: env}, topic: &topic{env: env, count: counter{env: env}}}
	p.Page = p.list
	return p
}

// Open implements page.Page.
func (p *Page) Open(r route.Route) {
	var next page.Page = p.topic
	if r.Page == ListRoute {
		next = p.list
	}
	if next != p.Page {
		p.Leave()
	}
	p.Page = next
	next.Open(r)
}

// Title implements page.Titled.
func (p *Page) Title() string {
	if p.Page == p.topic {
		return p.topic.name
	}
	return ""
}

// Keys implements page.Keyed.
func (p *Page) Keys() []page.Binding {
	if p.Page == p.topic {
		return []page.Binding{{Keys: "← →", Does: "Move between the traffic bars"}, {Keys: "Enter", Does: "Search the time of a bar"}}
	}
	return []page.Binding{{Keys: "/", Does: "Filter the topics"}, {Keys: "j ↓", Does: "Next topic"}, {Keys: "k ↑", Does: "Previous topic"}, {Keys: "Enter", Does: "Open the topic"}}
}
