package topics

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/app/apptest"
	"kafseek/app/page"
	"kafseek/app/route"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

var noon = record.Instant(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC).UnixMilli())

// visit is the page in a fake tab.
type visit struct {
	*apptest.Tab
	t    testing.TB
	page page.Page
}

func open(t testing.TB, link string) visit {
	tab, env := apptest.New()
	v := visit{tab, t, NewPage(env)}
	env.Client.Connect()
	tab.Greet()
	v.follow(link)
	return v
}

func (v visit) follow(link string) {
	r, err := route.Parse(link)
	require.NoError(v.t, err)
	v.page.Open(r)
}

func (v visit) do(kind page.Kind, name, value string) {
	require.True(v.t, v.page.Handle(page.Event{Kind: kind, Name: name, Value: value}), name)
}

func (v visit) html() string { return apptest.HTML(v.page.View()...) }
func (v visit) text() string { return apptest.Text(v.page.View()...) }

func (v visit) list(rows ...wire.TopicRow) {
	v.Reply(wire.Reply{Type: wire.SayTopics, Topics: &wire.TopicList{Topics: rows, SampledAt: &noon}})
}

var rowName = regexp.MustCompile(`id="topic-row-([^"]*)"`)

func (v visit) names() string {
	var names []string
	for _, match := range rowName.FindAllStringSubmatch(v.html(), -1) {
		names = append(names, match[1])
	}
	return strings.Join(names, " ")
}

func sized(name string, size int64) wire.TopicRow { return wire.TopicRow{Name: name, Size: &size} }

func TestLinkFiltersAndSortsWithUnknownsLast(t *testing.T) {
	for query, want := range map[string]string{
		"":                       "Pay.eu lost orders.eu orders.us",
		"sort=-name":             "orders.us orders.eu lost Pay.eu",
		"sort=%20SIZE":           "orders.us Pay.eu orders.eu lost",
		"sort=-size":             "orders.eu Pay.eu orders.us lost",
		"sort=colour&internal=1": "Pay.eu __offsets lost orders.eu orders.us",
		"filter=%20PAY%20":       "Pay.eu",
		"filter=*.eu":            "Pay.eu orders.eu",
		"filter=lost,.us":        "lost orders.us",
		"filter=offsets":         "__offsets",
		"filter=[":               "",
	} {
		v := open(t, "#/topics?"+query)
		v.list(sized("orders.eu", 0), sized("orders.us", 9), sized("Pay.eu", 5), wire.TopicRow{Name: "lost"}, wire.TopicRow{Name: "__offsets", Internal: true})
		assert.Equal(t, want, v.names(), query)
	}
}

func TestSortingAndFilteringWriteTheLinkAndAskNothing(t *testing.T) {
	v := open(t, "#/topics")
	v.list(sized("a", 1), sized("b", 2))
	v.do(page.Input, filterInput, "a b")
	v.do(page.Click, "sort", "size")
	assert.Equal(t, "b a", v.names())
	v.do(page.Click, "sort", "size")
	assert.Equal(t, []string{"#/topics?filter=a%20b", "#/topics?filter=a%20b&sort=size", "#/topics?filter=a%20b&sort=-size"}, v.History)
	v.follow(v.History[1])
	assert.Equal(t, "b a", v.names())
	assert.Len(t, v.Sent, 1)
}

func TestComingUnknownAndZeroAreThreeThings(t *testing.T) {
	v := open(t, "#/topics")
	v.list(wire.TopicRow{Name: "a", Health: wire.Healthy, Pending: true})
	assert.Equal(t, 7, strings.Count(v.text(), "not known yet"))
	v.list(wire.TopicRow{Name: "a", Health: wire.Healthy})
	assert.Equal(t, 7, strings.Count(v.text(), "unknown"))
	zero := new(0.0)
	v.list(wire.TopicRow{Name: "a", Health: wire.Healthy, OffsetSpan: new(int64(0)), Size: new(int64(0)), GroupCount: new(0), Flow: wire.Flow{WriteRate: zero, ByteRate: zero, ReadRate: zero}})
	assert.NotContains(t, v.text(), "known")
	assert.Contains(t, v.text(), "0 B0/s0 B/s0/sempty0")
}

func TestCutListIsStaleThenDropsWhatWentMeanwhile(t *testing.T) {
	v := open(t, "#/topics")
	v.list(sized("a", 1), sized("b", 2), sized("c", 2))
	v.Reply(wire.Reply{Type: wire.SayTopics, Topics: &wire.TopicList{Gone: []string{"c"}, SampledAt: &noon}})
	v.Cut()
	assert.Contains(t, v.text(), "stale")
	v.Wait(time.Second)
	v.Greet()
	v.Reply(wire.Reply{Type: wire.SayTopics, Topics: &wire.TopicList{Topics: []wire.TopicRow{sized("b", 2)}}})
	assert.Equal(t, "a b", v.names(), "more rows may follow")
	v.list(sized("d", 1))
	assert.Equal(t, "b d", v.names())
	assert.NotContains(t, v.text(), "stale")
}

func manyRows() (rows []wire.TopicRow) {
	for i := range 5000 {
		rows = append(rows, sized(fmt.Sprintf("t%04d", i), int64(i*7919%5000)))
	}
	return rows
}

func TestOnlyRowsInViewAreDrawnAndKeysReachTheRest(t *testing.T) {
	v := open(t, "#/topics")
	v.list(manyRows()...)
	assert.Less(t, len(strings.Fields(v.names())), 50)
	for range 100 {
		v.do(page.Key, "", "j")
	}
	v.do(page.Key, "", "k")
	assert.Equal(t, linkID("t0098"), v.Focused)
	assert.Contains(t, v.names(), "t0098")
	assert.NotContains(t, v.names(), "t0000")
}

func TestAgeIsCoarseAndOwnsUpToAFutureTime(t *testing.T) {
	for millis, want := range map[record.Instant]string{-500: "just now", 12_345: "12 s ago", 130_000: "2 min ago", -3_600_000: "in the future"} {
		assert.Equal(t, want, age(millis))
	}
}

func BenchmarkSortFiveThousandTopics(b *testing.B) {
	v := open(b, "#/topics")
	v.list(manyRows()...)
	for b.Loop() {
		v.do(page.Click, "sort", "size")
		v.page.View()
	}
}
