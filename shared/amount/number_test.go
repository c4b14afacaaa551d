package amount

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// TestMain seeds the property tests; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func reads[T any](t *testing.T, parse func(string) (T, error), cases map[string]T) {
	t.Helper()
	for text, want := range cases {
		if got, err := parse(text); assert.NoError(t, err) {
			assert.Equal(t, want, got, text)
		}
	}
}

func refuses[T any](t *testing.T, parse func(string) (T, error), reasons map[string]string) {
	t.Helper()
	for text, reason := range reasons {
		_, err := parse(text)
		assert.ErrorContains(t, err, reason, text)
	}
}

func FuzzAnAmountIsNeverNegativeAndAnErrorIsShort(f *testing.F) {
	for _, text := range []string{"1.5 GiB", "1,000", "9e18", "1h30m", "9e255w", "\x1b[2J", strings.Repeat("9", 5000)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, sizeErr := ParseSize(text)
		count, countErr := ParseCount(text)
		d, durationErr := ParseDuration(text)
		assert.GreaterOrEqual(t, min(size, count, int64(d)), int64(0))
		for _, err := range []error{sizeErr, countErr, durationErr} {
			if err != nil {
				assert.Less(t, len(err.Error()), 500)
				assert.NotContains(t, err.Error(), "\x1b")
			}
		}
	})
}
