package batch

import (
	"errors"
	"math/bits"

	"github.com/klauspost/compress/zstd"
)

const (
	zstdMagic         = "\x28\xB5\x2F\xFD"
	zstdAtFlags       = 4
	zstdAtWindow      = 5
	zstdSingleSegment = 0x20 // in the flags: the frame declares no window
	zstdMaxBlock      = 128 << 10
)

type zstdInflater struct {
	decoder *zstd.Decoder
	window  byte   // the descriptor of a window that the decoder accepts
	copied  []byte // a frame whose window was narrowed
}

func newZstdInflater(limit int) *zstdInflater {
	memory := uint64(min(max(limit, zstdMaxBlock), 1<<31-1))
	decoder, err := zstd.NewReader(nil,
		zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(false),
		zstd.WithDecoderMaxMemory(memory),
		zstd.WithDecoderMaxWindow(memory),
		zstd.IgnoreChecksum(true), // the batch's CRC covers the same bytes
	)
	if err != nil {
		panic(err) // only options out of range fail, and these are not
	}
	return &zstdInflater{decoder: decoder, window: byte(bits.Len64(memory)-1-10) << 3}
}

func (z *zstdInflater) inflate(dst, src []byte) ([]byte, error) {
	// Spare room lets the decoder take its faster path.
	dst, err := z.decoder.DecodeAll(z.narrow(src), grow(dst, 2*zstdMaxBlock, 0))
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return dst, ErrTooLarge
	}
	return dst, err
}

// narrow lowers the window that a frame declares to what the decoder accepts.
// At its top levels Java's producer declares up to 128 MiB for the smallest
// batch, yet no frame can reach back further than its own length.
func (z *zstdInflater) narrow(src []byte) []byte {
	if len(src) <= zstdAtWindow || string(src[:zstdAtFlags]) != zstdMagic ||
		src[zstdAtFlags]&zstdSingleSegment != 0 || src[zstdAtWindow] <= z.window {
		return src
	}
	z.copied = append(z.copied[:0], src...)
	z.copied[zstdAtWindow] = z.window
	return z.copied
}
