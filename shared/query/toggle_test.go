package query

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToggleAddsATermAndASecondTakesItOut(t *testing.T) {
	for _, c := range []struct {
		text, term string
		exclude    bool
		want       string
	}{
		{"", ".a=1", false, ".a=1"},
		{"", ".a=1", true, "NOT .a=1"},
		{`"x" AND size>1MB`, ".a=1", false, `"x" AND size>1MB .a=1`},
		{"a OR b", ".a=1", true, "(a OR b) NOT .a=1"},
		{"(a OR b) (c OR d)", ".a=1", false, "(a OR b) (c OR d) .a=1"},
		{".a=12", ".a=1", false, ".a=12 .a=1"},
		{"a OR .a=1", ".a=1", false, "(a OR .a=1) .a=1"},
		{"x", "NOT has:key", true, "x has:key"},
		{"x", `has:header.h NOT header.h:""`, true, `x NOT (has:header.h NOT header.h:"")`},
		{"x", `has:header.h NOT header.h:""`, false, `x has:header.h NOT header.h:""`},
	} {
		once, err := Toggle(c.text, Options{}, c.term, c.exclude)
		require.NoError(t, err)
		assert.Equal(t, c.want, once)
		twice, err := Toggle(once, Options{}, c.term, c.exclude)
		require.NoError(t, err)
		assert.Equal(t, c.text, twice)
	}
}

func TestToggleReplacesTheContraryAndKeepsTheMeaningOfTheRest(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"x NOT .a=1 y", Options{}, "x y .a=1"},
		{"(a OR b) NOT .a=1", Options{}, "(a OR b) .a=1"},
		{`x AND .a = "1"`, Options{}, "x"},
		{"a OR b", Options{Fixed: true}, `"a OR b" .a=1`},
	} {
		got, err := Toggle(c.text, c.options, ".a=1", false)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
	_, err := Toggle(`"never ends`, Options{}, ".a=1", false)
	assert.Error(t, err)
}
