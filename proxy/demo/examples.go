package demo

import (
	"net/url"
	"strings"
	"time"

	"kafseek/shared/wire"
)

// Examples lists searches to click, each of which finds something. Their range
// is six hours, or the whole log once the demo has run for too long for that.
func (c *Cluster) Examples() []wire.Example {
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	return examples(time.Since(c.started.Round(0)))
}

func examples(uptime time.Duration) []wire.Example {
	since := "&since=6h"
	if uptime > 3*time.Hour {
		since = "&since=beginning"
	}
	search := func(topics, query string) string {
		return "#/search?topics=" + topics + "&q=" + escape(query) + since
	}
	return []wire.Example{
		{
			Title:  "Find the lost order",
			Detail: lostOrder.id() + " went in and never came out. See which topics it reached.",
			Link:   search("orders.*", lostOrder.id()),
		},
		{
			Title:  "Search for a phrase",
			Detail: "The payments that failed with “card declined”, newest first.",
			Link:   search(deadLetters, `"card declined"`),
		},
		{
			Title:  "Follow a header",
			Detail: "One trace-id through every topic, from checkout to shipping.",
			Link:   search("orders.*", "header.trace-id="+deliveredOrder().order().traceID()),
		},
		{
			Title:  "Use a regular expression",
			Detail: "The gateway says both “timeout” and “timed out”. One pattern finds them all.",
			Link:   search(paid+","+deadLetters, "/time(d )?out/"),
		},
		{
			Title:  "Filter in the browser",
			Detail: "Load the latest 500 orders, then narrow them to two cities without asking Kafka again.",
			Link:   "#/search?topics=" + received + since + "&limit=500&refine=" + escape("Kraków|Malmö") + "&regex=1",
		},
	}
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
