package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const header = "\x00asm\x01\x00\x00\x00" + "\x0a\x02xy"

func TestSegmentsJoinWithZerosBetweenAndOtherSectionsStay(t *testing.T) {
	split := header + "\x0b\x0e\x02" + "\x00\x41\x01\x0b\x02ab" + "\x00\x41\x05\x0b\x01c" + "\x00\x01z"
	joined := header + "\x0b\x0c\x01" + "\x00\x41\x00\x0b\x06\x00ab\x00\x00c" + "\x00\x01z"
	for _, program := range []string{split, joined} {
		got, err := flatten([]byte(program))
		require.NoError(t, err)
		assert.Equal(t, joined, string(got))
	}
}

func TestAnUnexpectedLayoutIsRefused(t *testing.T) {
	for _, program := range []string{"", header + "\x0b\x09\x01", header + "\x0b\x05\x01\x01\x02ab"} {
		_, err := flatten([]byte(program))
		assert.ErrorIs(t, err, errLayout, "%q", program)
	}
}
