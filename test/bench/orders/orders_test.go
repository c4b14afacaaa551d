package orders

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOrdersAreTheSameJSONOnEveryRun(t *testing.T) {
	const count = 2000
	all := slices.Collect(All(count))
	assert.Equal(t, all, slices.Collect(All(count)))
	bytes := 0
	for i, o := range all {
		require.True(t, json.Valid(o.JSON), string(o.JSON))
		require.True(t, i == 0 || o.Placed.After(all[i-1].Placed))
		require.Equal(t, i == Sought(count), strings.Contains(string(o.JSON), Remark))
		bytes += len(o.JSON)
	}
	assert.InDelta(t, 500, bytes/count, 25)
}

func TestAnEscapedOrderIsTheSameOrder(t *testing.T) {
	for o := range All(100) {
		var envelope struct{ Payload string }
		require.NoError(t, json.Unmarshal(o.Escaped(), &envelope))
		assert.Equal(t, string(o.JSON), envelope.Payload)
		assert.Greater(t, strings.Count(string(o.Escaped()), `\`), len(o.Escaped())/10)
	}
}
