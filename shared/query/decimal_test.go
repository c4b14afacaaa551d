package query

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDecimalsCompareAsExactFractionsDo(t *testing.T) {
	numberLike := rapid.StringMatching(`[-+]?[019]{0,3}\.?[019]{0,3}([eE][-+]?[012]{0,2}|e00001|x)?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := numberLike.Draw(t, "a"), numberLike.Draw(t, "b")
		x, okA := parseDecimal([]byte(a))
		y, okB := parseDecimal([]byte(b))
		require.Equal(t, plainNumber(a) != nil, okA)
		if okA && okB {
			require.Equal(t, plainNumber(a).Cmp(plainNumber(b)), x.compare(y))
		}
	})
}
