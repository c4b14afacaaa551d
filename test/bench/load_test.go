package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"kafseek/shared/record"
	"kafseek/shared/wire"
	"kafseek/test/bench/orders"
)

func TestTheLoadRunTakesOnlyRightAnswers(t *testing.T) {
	hit := func(n int) record.Hit {
		return record.Hit{Key: &record.Field{Text: orders.ID(n)}, Value: &record.Field{Text: orders.ID(n)}}
	}
	complete, want := wire.Summary{Complete: true}, newestFirst(3, 2)
	assert.NoError(t, checkErrand([]record.Hit{hit(2), hit(1)}, complete, want))
	assert.ErrorContains(t, checkErrand([]record.Hit{hit(2), hit(2)}, complete, want), "hit 2 is not")
	assert.ErrorContains(t, checkErrand([]record.Hit{hit(2)}, complete, want), "1 hits, not 2")
	assert.ErrorContains(t, checkErrand([]record.Hit{hit(2), hit(1)}, wire.Summary{Stop: wire.StopTimeout}, want), "timeout")
}
