package rescue

import (
	"log"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPanicBecomesAnErrorAndItsValueStaysOutOfTheLog(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	assert.NoError(t, Run(func() {}))
	assert.ErrorIs(t, Run(func() { panic("card 4111") }), ErrPanic)
	assert.Contains(t, logged.String(), "rescue_test.go")
	assert.NotContains(t, logged.String(), "card 4111")
}
