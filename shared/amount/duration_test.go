package amount

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDurationsAreReadAsTyped(t *testing.T) {
	const minute = time.Minute
	reads(t, ParseDuration, map[string]time.Duration{
		"0": 0, "500ms": time.Second / 2, "30s": minute / 2, "2 min": 2 * minute, "15M": 15 * minute, "2m0s": 2 * minute,
		"1h30m": 90 * minute, "1.5H": 90 * minute, "1 hour, and 30 minutes": 90 * minute, " 2 Hours ": 120 * minute,
		"7d": 7 * day, "1w": 7 * day, "1,500 ms": 1500 * time.Millisecond,
	})
}

func TestDoubtfulDurationsAreRefusedWithTheFix(t *testing.T) {
	refuses(t, ParseDuration, map[string]string{
		"30": "30s for seconds or 30m for minutes", "1h30": "like 30s", "h": "like 30s", "-5s": "negative", "": "empty",
		"3 months": "use days", "99999w": "too large", "15000w 15000w": "too large", "1,5h": "fraction with a point",
	})
}

func TestDurationShowsAtMostTwoUnits(t *testing.T) {
	for text, want := range map[string]string{
		"0s": "0 ms", "240ms": "240 ms", "2.449s": "2.4 s", "30s": "30 s", "59.99s": "59.9 s", "2m": "2 min", "2m5s": "2 min 5 s",
		"3h5m59s": "3 h 5 min", "27h": "1 day 3 h", "48h": "2 days", "-2m": "-2 min",
	} {
		d, err := time.ParseDuration(text)
		require.NoError(t, err)
		assert.Equal(t, want, Duration(d))
	}
}

func TestAPrintedDurationParsesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.Int64Min(0).Draw(t, "d"))
		got, err := ParseDuration(Duration(d))
		require.NoError(t, err)
		assert.Equal(t, Duration(d), Duration(got))
		assert.InDelta(t, d, got, float64(time.Millisecond+d/10))
	})
}
