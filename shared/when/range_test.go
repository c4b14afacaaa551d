package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARangeIsTheOneThatAPersonMeans(t *testing.T) {
	show := func(t time.Time) string {
		if t.IsZero() {
			return "open"
		}
		return t.Format("Mon 15:04")
	}
	for _, c := range []struct{ tuesdayAt, since, until, want string }{
		{"14:30", "", " ", "open to open"},
		{"14:30", "1h", "", "Tue 13:30 to open"},
		{"14:30", "beginning", "now", "open to Tue 14:30"},
		{"14:30", "", "15:00", "open to Mon 15:00"},
		{"14:30", "2h", "1h", "Tue 12:30 to Tue 13:30"},
		{"14:30", "14:00", "15:00", "Tue 14:00 to Tue 15:00"},
		{"13:00", "14:00", "15:00", "Mon 14:00 to Mon 15:00"},
		{"14:30", "08:30Z", "09:30Z", "Tue 14:00 to Tue 15:00"},
		{"23:55", "23:50", "00:10", "Tue 23:50 to Wed 00:10"},
		{"00:05", "23:50", "00:10", "Mon 23:50 to Tue 00:10"},
		{"14:30", "23:50", "00:10", "Mon 23:50 to Tue 00:10"},
		{"14:30", "18:00", "09:00", "Mon 18:00 to Tue 09:00"},
		{"14:30", "14:00", "24:00", "Tue 14:00 to Wed 00:00"},
		{"14:30", "today 14:00", "15:00", "Tue 14:00 to Tue 15:00"},
		{"14:30", "3d", "14:00", "Sat 14:30 to Tue 14:00"},
	} {
		now, err := time.ParseInLocation("2006-01-02 15:04", "2026-03-10 "+c.tuesdayAt, india)
		require.NoError(t, err)
		if from, to, err := Range(c.since, c.until, now, india); assert.NoError(t, err, c) {
			assert.Equal(t, c.want, show(from)+" to "+show(to), c)
		}
	}
}

func TestABadRangeSaysWhichEndIsWrong(t *testing.T) {
	for _, c := range []struct{ since, until, want string }{
		{"soon", "now", `start of the range: cannot read "soon"`},
		{"1h", "soon", `end of the range: cannot read "soon"`},
		{"[]", "", "start of the range"},
		{"1h", `"`, "end of the range"},
		{"", "beginning", "end of the range: nothing comes before the beginning"},
		{"1h", "2h", "end of the range (2026-03-10 12:30:00.000 +05:30) is not after its start (2026-03-10 13:30:00.000 +05:30)"},
		{"14:00", "14:00", "is not after its start"},
		{"14:00", "13:00", "(2026-03-10 13:00:00.000 +05:30) is not after its start"},
		{"15m", "14:00", "is not after its start"},
	} {
		_, _, err := Range(c.since, c.until, now, india)
		assert.ErrorContains(t, err, c.want, c)
	}
}
