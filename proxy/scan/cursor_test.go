package scan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kafseek/proxy/broker/brokertest"
	"kafseek/shared/wire"
)

func TestStatelessCursorGoesOnInAnotherScannerWithItsOwnRange(t *testing.T) {
	r := newRig(t, brokertest.Numbered(10, 3, noon, 1, ""))
	first := r.search(t, wire.Search{Since: at(noon + 4), Order: wire.Oldest, Caps: wire.Caps{Limit: 2}})

	r.Serve(brokertest.Numbered(20, 3, noon, 1, "")) // more was written since
	r.Scanner = New(r.Connect(t), Limits{})
	wrapped := " '" + first.Cursor[:40] + "\r\n" + first.Cursor[40:] + "' "
	second := r.search(t, wire.Search{Since: "1s", Order: wire.Oldest, Cursor: wrapped})
	assert.Equal(t, []string{"0@6", "0@7", "0@8", "0@9"}, second.places())
	assert.Equal(t, first.Since, second.Since)
}

func TestCursorOfAnotherSearchIsRefused(t *testing.T) {
	r := newRig(t, bulky(10))
	text := r.search(t, wire.Search{Caps: wire.Caps{Limit: 1}}).Cursor
	for _, in := range []wire.Search{{Query: "x"}, {Order: wire.Oldest}, {Topics: []string{"p*"}}, {Uncommitted: true}, {Partitions: []int32{0}}} {
		in.Cursor = text
		assert.Contains(t, r.failure(t, in).Message, "another search")
	}
	assert.Contains(t, r.failure(t, wire.Search{Cursor: text[:len(text)-3]}).Message, "cut short")
}

func TestForgedCursorIsRefused(t *testing.T) {
	r := newRig(t, bulky(10))
	text := r.search(t, wire.Search{Caps: wire.Caps{Limit: 1}}).Cursor
	for name, forge := range map[string]func(*cursor, *position){
		"another topic":       func(c *cursor, _ *position) { c.Topics[0].Name = "secrets" },
		"a topic twice":       func(c *cursor, _ *position) { c.Topics = append(c.Topics, c.Topics[0]) },
		"no partitions":       func(c *cursor, _ *position) { c.Topics[0].Positions = nil },
		"outside the range":   func(_ *cursor, p *position) { p.At = 99 },
		"negative offset":     func(_ *cursor, p *position) { p.From = -5 },
		"past a transaction":  func(_ *cursor, p *position) { p.Stable = 2 },
		"a run that is ended": func(_ *cursor, p *position) { p.Late = &lateSearch{Run: lateRun} },
		"negative count":      func(c *cursor, _ *position) { c.Undecoded = -1 },
	} {
		c, err := decodeCursor(text)
		require.NoError(t, err)
		forge(c, &c.Topics[0].Positions[0])
		assert.Equal(t, wire.BadCursor, r.failure(t, wire.Search{Cursor: c.encode()}).Code, name)
	}
}

func TestCursorNoticesATopicThatWasMadeAgain(t *testing.T) {
	r := newRig(t, bulky(10))
	c, err := decodeCursor(r.search(t, wire.Search{Caps: wire.Caps{Limit: 1}}).Cursor)
	require.NoError(t, err)
	c.Topics[0].ID = "anEarlierTopicsOwnId00"
	got := r.search(t, wire.Search{Cursor: c.encode()})
	assert.Empty(t, got.found)
	assert.Contains(t, got.Partitions[0].Error, "made again")
	assert.False(t, got.Complete)
}
