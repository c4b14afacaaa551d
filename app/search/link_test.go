package search

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"kafseek/app/apptest"
	"kafseek/app/page"
	"kafseek/shared/wire"
)

func TestPanelsChoicesAreInTheLinkAndBackRestoresThem(t *testing.T) {
	u := opened(t, "#/search?topics=t")
	u.hits(0, 3)
	for _, click := range [][2]string{{"row", "0"}, {"record-view", "value:hex"}, {"record-pin", ""}, {"row", "1"}} {
		u.page.Handle(page.Event{Kind: page.Click, Name: click[0], Value: click[1]})
	}
	u.Wait(linkDelay)
	diff := u.Link()
	assert.Equal(t, "#/search?topics=t&open=t/0/1&view=hex&show=diff&pin=t/0/0", diff)

	u.open("#/search?topics=t&open=t/0/1&show=around")
	assert.Contains(t, u.text(), "Every record of partition 0")
	assert.NotContains(t, u.text(), "Diff")
	u.open(diff)
	assert.Equal(t, &wire.Get{Topic: "t", Whole: true}, u.Last().Get)
	u.page.Handle(page.Event{Kind: page.Click, Name: "record-tab", Value: "key"})
	u.Wait(linkDelay)
	assert.Contains(t, u.Link(), "view=hex&show=key&pin=t/0/0")
}

func TestLinkWithABadRefineIsNotFilteredByTheLinkBefore(t *testing.T) {
	u := opened(t, "#/search?topics=t&refine=parcel-1")
	u.hits(0, 3)
	u.open("#/search?topics=t&refine=(")
	assert.Regexp(t, "parcel-0.*parcel-2", u.text())
}

func TestLinkOfAFailedSearchRunsAgain(t *testing.T) {
	u := opened(t, "#/search?topics=t")
	u.Reply(wire.Reply{Type: wire.SayError, Error: wire.Errorf(wire.NoSuchTopic, "no such topic")})
	u.page.Leave()
	u.open("#/search?topics=t")
	assert.Contains(t, u.text(), "Scanning")
}

func TestRowsKeptForBackSayWhenTheyAreOutOfDate(t *testing.T) {
	for params, dated := range map[string]bool{"": true, "&until=5m": true, "&until=13:00": true, "&until=11:30": false} {
		link := "#/search?topics=t" + params
		u := opened(t, link)
		u.stop(wire.StopEnd, "")
		u.page.Leave()
		u.open(link)
		assert.NotContains(t, u.text(), "This search ran", params)
		u.page.Leave()
		u.Wait(30 * time.Minute)
		u.open(link)
		if !dated {
			assert.NotContains(t, u.text(), "This search ran", params)
			continue
		}
		assert.Contains(t, u.text(), "This search ran at 2026-03-10 12:00:00", params)
		u.click("again")
		assert.Equal(t, "2026-03-10T11:30:00Z", u.Last().Search.Since, params)
		assert.NotContains(t, u.text(), "This search ran", params)
	}
}

func TestRefineCanBeFilledBeforeASearchAndOutlastsOneWithNoRows(t *testing.T) {
	u := opened(t, "#/search?q=x")
	assert.Contains(t, apptest.HTML(u.page.View()...), `id="refine"`)
	u.enter(refineInput, "secret")
	u.enter("topics", "t,")
	u.page.Handle(page.Event{Kind: page.Key, Name: refineInput, Value: "Enter", Typing: true})
	assert.Equal(t, "#/search?topics=t&q=x&refine=secret", u.Link())
	assert.Equal(t, "x", u.Last().Search.Query)
	u.stop(wire.StopEnd, "")
	u.enter(refineInput, "")
	assert.Contains(t, apptest.HTML(u.page.View()...), `id="refine"`)
}
