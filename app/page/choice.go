package page

import "kafseek/app/route"

// Choice is several pages that share one entry in the navigation.
type Choice struct {
	Page // the one on show
	// Pick gives the page that opens a link.
	Pick func(route.Route) Page
}

// Open implements Page.
func (c *Choice) Open(r route.Route) {
	next := c.Pick(r)
	if c.Page != nil && c.Page != next {
		c.Leave()
	}
	c.Page = next
	next.Open(r)
}

// Title implements Titled.
func (c *Choice) Title() string { return TitleOf(c.Page) }

// Keys implements Keyed.
func (c *Choice) Keys() []Binding { return KeysOf(c.Page) }
