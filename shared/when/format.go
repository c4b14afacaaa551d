package when

import "time"

// Beginning is how the zero time is written: the start of the log.
const Beginning = "beginning"

// Format writes t in its own location, as 2026-03-10 14:14:05.123 +05:30 or
// 2026-03-10 14:14:05.123 UTC, and the zero time as "beginning". For the years
// 1970 to 9999, Parse gives back the same millisecond in any zone.
func Format(t time.Time) string {
	if t.IsZero() {
		return Beginning
	}
	// An offset with seconds in it, as Liberia had until 1972, cannot be written.
	if _, offset := t.Zone(); offset == 0 || offset%60 != 0 {
		return t.UTC().Format("2006-01-02 15:04:05.000 UTC")
	}
	return t.Format("2006-01-02 15:04:05.000 -07:00")
}

// Zone names the offset that t's location has at t: UTC or UTC+05:30. Parse
// accepts it after a time.
func Zone(t time.Time) string {
	if _, offset := t.Zone(); offset == 0 {
		return "UTC"
	}
	return t.Format("UTC-07:00")
}
