package when

import (
	"flag"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain seeds the property tests; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	india = time.FixedZone("IST", 5*3600+1800)
	// now is a Tuesday.
	now = time.Date(2026, time.March, 10, 14, 30, 0, 0, india)
)

func zone(t require.TestingT, name string) *time.Location {
	loc, err := time.LoadLocation(name)
	require.NoError(t, err)
	return loc
}

func TestEverySpellingGivesItsInstant(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-10T14:30:00+05:30": {"now", " NOW ", "0s", "14:30"},
		"2026-03-10T14:15:00+05:30": {"15m", "15M", "15m ago", "-15m", "−15m", "now-15m", "now - 15 min", "15 minutes ago", "last 15 minutes"},
		"2026-03-10T13:30:00+05:30": {"1h", "an hour ago", "last hour"},
		"2026-03-10T14:35:00+05:30": {"now+5m", "today 14:35"},
		"2026-03-03T14:30:00+05:30": {"7d", "1w"},
		"2026-03-10T14:14:00+05:30": {
			"14:14", "2:14pm", "2:14 P.M.", "today 14:14", "2026-03-10 14:14", "2026/03/10 14:14", "2026.3.10 14:14", "2026-03-10T14:14",
			"\ufeff 2026-03-10   14:14\r\n", `"2026-03-10 14:14",`, "[2026-03-10 14:14]", "10 Mar 2026 14:14", "10-MAR-2026 14:14",
			"Mar 10, 2026 2:14 PM", "Mar 10, 2026, 2:14\u202fPM", "Tuesday, 10th of March 2026 at 14:14", "Mar 10 14:14:00",
			"08:44Z", "8:44 utc", "08:44 GMT", "14:14+05:30", "14:14 +0530", "14:14 UTC+5:30", "14:14 UTC +05:30", "03:44-05", "00:44 -08:00",
		},
		"2026-03-10T14:14:05Z": {
			"2026-03-10T14:14:05Z", "2026-03-10t14:14:05z", "2026-03-10T19:44:05+05:30", "2026-03-10T09:14:05-0500", "20260310T141405Z",
			"Tue, 10 Mar 2026 14:14:05 GMT", "Tue, 10 Mar 2026 15:14:05 +0100", "Tue Mar 10 14:14:05 UTC 2026", "Tue 10 Mar 2026 02:14:05 PM UTC",
			"Tue Mar 10 17:14:05 +03 2026", "[10/Mar/2026:14:14:05 +0000]", "2026-03-10 14:14:05+00", "1773152045", "@1773152045",
			"Tue Mar 10 2026 19:44:05 GMT+0530 (India Standard Time)", "2026-03-10T19:44:05+05:30[Asia/Kolkata]",
			"2026-03-10 19:44:05 +0530 IST m=+0.001", "2026-03-10 17:14:05 +0300 +03", "2026-03-10 14:14:05 (UTC)", "2026-03-10 19:44:05 (UTC+05:30)",
		},
		"2026-03-10T14:14:05.123Z": {
			"2026-03-10T14:14:05.123Z", "2026-03-10 19:44:05.123", "[2026-03-10 19:44:05,123]", "Mar 10, 2026 @ 19:44:05.123",
			"1773152045.123", "1773152045123", "1773152045123000", "1773152045123000000",
		},
		"2026-03-10T00:00:00+05:30": {"2026-03-10", "today", "10 March 2026", "12am", "yesterday 24:00"},
		"2026-03-10T00:00:00Z":      {"2026-03-10 UTC", "2026-03-10Z", "10-Mar-2026 (UTC)", "2026-03-10 +00:00", "today UTC"},
		"2026-03-10T12:00:00+05:30": {"12pm", "12:00 PM"},
		"2026-03-09T23:50:00+05:30": {"23:50", "yesterday 23:50", "23:50 yesterday", "Yesterday at 11:50 pm"},
		"2026-03-09T14:14:00Z":      {"14:14 UTC"},
		"2026-03-25T00:00:00+05:30": {"25/03/2026", "03/25/2026", "25.3.2026", "Mar 25"},
		"2026-03-03T00:00:00+05:30": {"03/03/2026"},
		"2025-10-04T00:00:00+05:30": {"Oct 4", "Sat 4 Oct 2025"},
		"1970-01-01T00:00:00Z":      {"1970-01-01", "1900-01-01", "5000w", "0001-01-01"},
	} {
		instant, err := time.Parse(time.RFC3339, want)
		require.NoError(t, err)
		for _, text := range spellings {
			if got, err := Parse(text, now, india); assert.NoError(t, err) {
				assert.Equal(t, instant.In(india).String(), got.String(), text)
			}
		}
	}
}

func TestBeginningIsTheZeroTime(t *testing.T) {
	got, err := Parse(" Beginning", now, india)
	require.NoError(t, err)
	assert.Equal(t, time.Time{}, got)
}

func TestWhatHasTwoReadingsOrNoneIsRefusedWithTheReason(t *testing.T) {
	for text, reason := range map[string]string{
		"03/04/2026":                   "3 April or 4 March; write 2026-04-03 or 2026-03-04",
		"10/03/26":                     "four-digit year",
		"10 Mar 26":                    "four-digit year",
		"14:14 IST":                    "abbreviations such as IST",
		"Tue Mar 10 14:14:05 CST 2026": "abbreviations such as CST",
		"14:14 Asia/Kolkata":           "write its offset",
		"15":                           "15m for minutes ago",
		"-15":                          "needs a unit",
		"+15m":                         "now+15m or 15m ago",
		"20260310":                     "for the date write 2026-03-10",
		"2026031014":                   "write 2026-03-10 14:00:00",
		"20260310141405":               "write 2026-03-10 14:14:05",
		"17731520451":                  "10 digits in seconds or 13",
		"09:00-10:00":                  "a range or a time with its offset",
		"2026-02-30":                   "February 2026 has no day 30",
		"2026-13-01":                   "no month 13",
		"Mon, 10 Mar 2026":             "is a Tuesday, not a Monday",
		"25:00":                        "not a time of day",
		"14:60":                        "not a time of day",
		"14:145":                       "not a time of day",
		"14:14 AM":                     "not a time of day",
		"14:14 +25:00":                 "no zone has that offset",
		"14:14 +01:00 +02:00":          "two offsets",
		"3 months ago":                 "use days",
		"3 months":                     "use days",
		"2026-03-10T14:14:05 05:30":    "write it like",
		"14:14 15:15":                  "write it like",
		"March 2026":                   "write it like",
		"UTC":                          "write it like",
		"soon":                         `cannot read "soon" as a time: write it like 15m`,
		"start":                        "write it like",
		"last night":                   "write it like",
		" ":                            "empty",
		strings.Repeat("9", 1<<20):     "too long",
	} {
		_, err := Parse(text, now, india)
		assert.ErrorContains(t, err, reason)
	}
}

func TestAClockChangeIsNeverGuessedAt(t *testing.T) {
	for _, c := range []struct{ zone, text, want string }{
		{"Europe/Berlin", "2026-10-25 02:30", "repeats that time; write 2026-10-25 02:30:00.000 +02:00 or 2026-10-25 02:30:00.000 +01:00"},
		{"Europe/Berlin", "2026-03-29 02:30", "skips that time"},
		{"Europe/Berlin", "2026-03-29 01:59", "2026-03-29 01:59:00.000 +01:00"},
		{"Europe/Berlin", "2026-03-29 03:00", "2026-03-29 03:00:00.000 +02:00"},
		{"Europe/Berlin", "2026-10-25 02:30 +01:00", "2026-10-25 02:30:00.000 +01:00"},
		{"America/Denver", "2026-11-01 01:00", "repeats"},
		{"Australia/Lord_Howe", "2026-04-05 01:45", "repeats"},
		{"America/Santiago", "2026-09-06", "2026-09-06 01:00:00.000 -03:00"}, // its midnight is skipped
	} {
		got, err := Parse(c.text, now, zone(t, c.zone))
		if err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			assert.Equal(t, c.want, Format(got))
		}
	}
}

func TestRelativeSaysWhatMustBeFrozenForALink(t *testing.T) {
	for text, want := range map[string]bool{
		"15m": true, "now": true, "14:14": true, "14:14 UTC": true, "today UTC": true, "Mar 10 14:14 UTC": true, "2026-03-10 14:14": true,
		"2026-03-10T14:14:05Z": false, "2026-03-10 14:14 +05:30": false, "1773152045": false, "beginning": false, "": false, "soon": false,
	} {
		assert.Equal(t, want, Relative(text), text)
	}
}

func FuzzWhatIsNotRelativeIsTheSameForEveryone(f *testing.F) {
	for _, text := range []string{"now-15m", "Tue Mar 10 14:14:05 UTC 2026", "[10/Mar/2026:14:14:05 +0000]", "1773152045.1", "2:14 pm", "14:14\x1b[2J"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		here, err := Parse(text, now, india)
		if err != nil {
			assert.NotContains(t, err.Error(), "\x1b")
			assert.Less(t, len(err.Error()), 2000)
		} else if !Relative(text) {
			there, err := Parse(text, now.AddDate(1, 1, 1), time.UTC)
			require.NoError(t, err)
			assert.True(t, here.Equal(there))
		}
	})
}
