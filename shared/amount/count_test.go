package amount

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCountsAreReadAsTyped(t *testing.T) {
	reads(t, ParseCount, map[string]int64{
		"0": 0, "1000000": 1e6, "1,000,000": 1e6, "1_000_000": 1e6, "1 000 000": 1e6, "1\u202f000\u00a0000": 1e6,
		"10k": 1e4, "10 K": 1e4, "1M": 1e6, "1.5m": 15e5, "2 million": 2e6, "1e6": 1e6, "1E+06": 1e6, "2.5e3": 2500,
		"\ufeff 42\r\n": 42, `"42"`: 42, "+7": 7, "007": 7, "100.0": 100, "9223372036854775807": math.MaxInt64,
	})
}

func TestDoubtfulCountsAreRefusedWithTheReason(t *testing.T) {
	refuses(t, ParseCount, map[string]string{
		"1.000":               "could mark thousands or a fraction; for thousands write 1000",
		"1.000.000":           "write 1000000",
		"1,5k":                "only group thousands",
		"0,500":               "only group thousands",
		"1 2":                 "only group thousands",
		"1.5":                 "whole number",
		"-1":                  "negative",
		" ":                   "empty",
		"many":                "write it like 500",
		"10MB":                "write it like 500",
		"0x10":                "write it like 500",
		"1e19":                "too large",
		"1e999":               "too large",
		"9223372036854775808": "too large",
	})
}

func TestCountGroupsThousands(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1204: "1,204", 3104220: "3,104,220", -100: "-100", -1204: "-1,204"} {
		assert.Equal(t, want, Count(n))
	}
}

func TestPluralAgreesWithItsCount(t *testing.T) {
	assert.Equal(t, "1 hit", Plural(1, "hit"))
	assert.Equal(t, "0 hits", Plural(0, "hit"))
	assert.Equal(t, "1,204 records", Plural(1204, "record"))
	assert.Equal(t, "2 matches", Plural(2, "match"))
	assert.Equal(t, "2 retries", Plural(2, "retry"))
	assert.Equal(t, "2 keys", Plural(2, "key"))
}

func TestAPrintedCountParsesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Min(0).Draw(t, "n")
		got, err := ParseCount(Count(n))
		require.NoError(t, err)
		assert.Equal(t, n, got)
	})
}
