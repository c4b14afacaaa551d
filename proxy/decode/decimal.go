package decode

import (
	"math/big"
	"slices"
	"strings"
)

// Beyond these a decimal is shown as bytes, since its digits would cost far
// more than its stored size.
const (
	maxDecimalBytes = 512
	maxDecimalScale = 1024
)

// decimal writes unscaled, a big-endian two's complement integer, divided by
// ten to the power of scale. Trailing zeros are kept.
func (w *writer) decimal(unscaled []byte, scale int64) (written bool) {
	if len(unscaled) > maxDecimalBytes || scale > maxDecimalScale || scale < -maxDecimalScale {
		return false
	}
	start := len(w.text)
	if len(unscaled) <= 8 {
		w.int(signed(unscaled))
	} else {
		n := new(big.Int).SetBytes(unscaled)
		if unscaled[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		w.text = n.Append(w.text, 10)
	}
	if w.text[start] == '-' {
		start++
	}
	if scale > 0 {
		if lacking := int(scale) + 1 - (len(w.text) - start); lacking > 0 {
			w.text = slices.Insert(w.text, start, []byte(strings.Repeat("0", lacking))...)
		}
		w.text = slices.Insert(w.text, len(w.text)-int(scale), '.')
	} else if w.text[start] != '0' {
		w.raw(strings.Repeat("0", int(-scale)))
	}
	return true
}
