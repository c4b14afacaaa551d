package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestFormatNamesTheZone(t *testing.T) {
	at := time.Date(2026, time.March, 10, 14, 14, 5, 123e6, india)
	assert.Equal(t, "2026-03-10 14:14:05.123 +05:30", Format(at))
	assert.Equal(t, "2026-03-10 08:44:05.123 UTC", Format(at.UTC()))
	assert.Equal(t, "beginning", Format(time.Time{}))
	assert.Equal(t, "UTC+05:30", Zone(at))
	assert.Equal(t, "UTC-06:00", Zone(at.In(zone(t, "America/Denver"))))
	assert.Equal(t, "UTC", Zone(at.In(zone(t, "Europe/London"))))
}

func TestAShownTimeIsTheSameInstantInAnyZone(t *testing.T) {
	zones := rapid.SampledFrom([]string{"UTC", "Asia/Kolkata", "America/Denver", "America/St_Johns", "Pacific/Kiritimati", "Africa/Monrovia"})
	rapid.Check(t, func(t *rapid.T) {
		at := time.UnixMilli(rapid.Int64Range(0, 253e12).Draw(t, "millis")).In(zone(t, zones.Draw(t, "writer")))
		reader := zone(t, zones.Draw(t, "reader"))
		spellings := []string{Format(at)}
		if _, offset := at.Zone(); offset%60 == 0 {
			spellings = append(spellings, at.Format("2006-01-02 15:04:05.000 ")+Zone(at))
		}
		for _, text := range spellings {
			got, err := Parse(text, now, reader)
			require.NoError(t, err)
			assert.Equal(t, at.UnixMilli(), got.UnixMilli(), text)
			assert.False(t, Relative(text), text)
		}
	})
}
