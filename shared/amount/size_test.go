package amount

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSizesAreReadAsTyped(t *testing.T) {
	reads(t, ParseSize, map[string]int64{
		"512MiB": 512 << 20, "512mi": 512 << 20, "1GB": 1e9, "1.5 gb": 15e8, "64k": 64e3, ".5KiB": 512, "1.1 KiB": 1126,
		"0": 0, "4096": 4096, "4,096 B": 4096, "12 bytes": 12, " 1 TiB ": 1 << 40, "9007199254740993": 1<<53 + 1,
	})
}

func TestDoubtfulSizesAreRefusedWithTheReason(t *testing.T) {
	refuses(t, ParseSize, map[string]string{
		"-1MB": "negative", "8EiB": "too large", "99999999999GB": "too large", "1,5 GB": "fraction with a point",
		"1.5": "bytes come whole", "0.0001k": "bytes come whole", "1.024": "thousands", "MB": "like 512MiB", "5 Mbit": "like 512MiB", "": "empty",
	})
}

func TestSizeShowsADecimalUnlessItIsExact(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 1<<20 - 1: "1.0 MiB", 70<<20 + 1: "70.0 MiB", 1 << 30: "1 GiB",
		1288490188: "1.2 GiB", math.MaxInt64: "7.9 EiB",
	} {
		assert.Equal(t, want, Size(n))
	}
}

func TestAPrintedSizeParsesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Min(1).Draw(t, "n")
		got, err := ParseSize(Size(n))
		require.NoError(t, err)
		assert.InEpsilon(t, n, got, 0.05)
	})
}
