package plan

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/app/apptest"
	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/shared/wire"
)

func open(t *testing.T, query string) (*apptest.Tab, page.Page) {
	tab, env := apptest.New()
	tab.Clock = tab.Clock.In(time.FixedZone("Kolkata", 19800))
	env.Client.Connect()
	tab.Greet()
	p := NewPage(env)
	follow(t, p, query)
	return tab, p
}

func follow(t *testing.T, p page.Page, query string) {
	r, err := route.Parse("#/plan?" + query)
	require.NoError(t, err)
	p.Open(r)
}

func TestLinkAsTypedAsksForItsPlan(t *testing.T) {
	for query, want := range map[string]string{
		"kind=CREATE&topic= a &partitions=1,200":                                    `{"create":{"topic":"a","partitions":1200}}`,
		"kind=configure&topic=a&set=cleanup.policy=compact,delete, x.ms = 7 days;":  `{"configure":{"topic":"a","set":["cleanup.policy=compact,delete","x.ms=7 days"]}}`,
		"kind=configure&topic=a&unset=x.ms, y":                                      `{"configure":{"topic":"a","unset":["x.ms","y"]}}`,
		"kind=partitions&topic=a&total=12":                                          `{"partitions":{"topic":"a","total":12}}`,
		"kind=elect":                                                                `{"elect":{}}`,
		"kind=reset&group=g&topic=a&to=14:14":                                       `{"reset":{"group":"g","topic":"a","to":"2026-03-10 14:14:00.000 +05:30"}}`,
		"kind=reset&group=g&topic=a&to=Now":                                         `{"reset":{"group":"g","topic":"a","to":"now"}}`,
		"kind=reset&group=g&topic=a&to=beginning":                                   `{"reset":{"group":"g","topic":"a","to":"beginning"}}`,
		"kind=reset&group=g&topic=a&partition=0&offset=0":                           `{"reset":{"group":"g","topic":"a","partition":0,"offset":0}}`,
		"kind=rebalance&topics=a.*, b&brokers=0 1,2&throttle=1MiB/s&topic=not mine": `{"rebalance":{"topics":["a.*","b"],"brokers":[0,1,2],"throttle":1048576}}`,
	} {
		tab, _ := open(t, query)
		require.Len(t, tab.Sent, 1, query)
		got, err := json.Marshal(tab.Last().Plan)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), query)
	}
}

func TestMistakeIsNamedAtItsFieldAndNothingIsAsked(t *testing.T) {
	for query, want := range map[string][2]string{
		"":                                          {"topic", "Name the new topic"},
		"kind=create&topic=a&partitions=0":          {"partitions", "must be from 1"},
		"kind=partitions&topic=a&total=lots":        {"total", "lots"},
		"kind=configure&topic=a":                    {"set", "Give a setting"},
		"kind=configure&topic=a&set=7d":             {"set", "name=value"},
		"kind=configure&topic=a&set=retention.ms=":  {"set", "Give retention.ms a value"},
		"kind=reset&group=g&topic=a&offset=5":       {"partition", "which partition"},
		"kind=reset&group=g&topic=a&offset=5&to=1h": {"to", "not both"},
		"kind=reset&group=g&topic=a&to=soonish":     {"to", "soonish"},
		"kind=rebalance&brokers=1,99999999999":      {"brokers", "must be from 0"},
		"kind=rebalance&throttle=quick":             {"throttle", "quick"},
	} {
		tab, p := open(t, query)
		p.Handle(page.Event{Kind: page.Submit, Name: "plan"})
		assert.Equal(t, inputPrefix+want[0], tab.Focused, query)
		assert.Contains(t, apptest.Text(p.View()...), want[1], query)
		assert.Empty(t, tab.Sent, query)
	}
}

func TestHalfFilledLinkIsAFormAndNoMistake(t *testing.T) {
	tab, p := open(t, "kind=partitions&topic=orders")
	html := apptest.HTML(p.View()...)
	assert.NotContains(t, html, "alert")
	assert.Contains(t, html, `"#/plan?kind=rebalance&amp;topics=orders"`)
	assert.Contains(t, html, `"#/plan?kind=create"`)
	p.Handle(page.Event{Kind: page.Input, Name: inputPrefix + "total", Value: "12 "})
	p.Handle(page.Event{Kind: page.Submit, Name: "plan"})
	assert.Equal(t, "#/plan?kind=partitions&topic=orders&total=12", tab.Link())

	follow(t, p, "kind=delete")
	assert.Contains(t, apptest.Text(p.View()...), "names no kind of plan")
	assert.Equal(t, wire.AskCancel, tab.Last().Type)
}

func TestEveryPieceIsHandedOverWholeHoweverLong(t *testing.T) {
	long := strings.Repeat("é", 50_000)
	tab, p := open(t, "kind=rebalance")
	tab.Reply(wire.Reply{Type: wire.SayPlan, Plan: &wire.Plan{
		Changes: make([]wire.Change, 70), Move: &wire.Move{Replicas: 70},
		Procedure: wire.Procedure{Files: []wire.File{{Name: "move.json", Content: long}}, Steps: []wire.Step{{Command: "move"}}, Script: "all"},
		Undo:      &wire.Procedure{Steps: []wire.Step{{Command: "back"}}, Script: "all back"},
	}})
	follow(t, p, "kind=rebalance&page=2")
	assert.Regexp(t, `(?s)never runs them.*Bytes to copyunknown.*51 to 70 of 70.*cut here.*The way back`, apptest.Text(p.View()...))
	assert.Less(t, len(apptest.HTML(p.View()...)), len(long))
	for number, want := range map[string]string{"0": long, "1": "move", "2": "all", "3": "back", "4": "all back"} {
		p.Handle(page.Event{Kind: page.Click, Name: "copy-piece", Value: number})
		assert.Equal(t, want, tab.Clipboard)
	}
	p.Handle(page.Event{Kind: page.Click, Name: "save-piece", Value: "0"})
	require.Len(t, tab.Downloads, 1)
	assert.Equal(t, "move.json", tab.Downloads[0].Name)
	assert.Equal(t, long, string(tab.Downloads[0].Data))

	p.Handle(page.Event{Kind: page.Input, Name: inputPrefix + "brokers", Value: "1"})
	assert.Contains(t, apptest.Text(p.View()...), "The form has changed")
}
