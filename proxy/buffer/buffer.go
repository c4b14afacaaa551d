// Package buffer recycles the large byte slices that fetches are read into,
// for the whole process.
package buffer

import (
	"math/bits"
	"sync"
)

const (
	smallest = 16 // log2 of the smallest class
	classes  = 8  // up to 8 MiB; a larger buffer is rare and left to the collector
	// slack keeps a fetch of exactly 2^n bytes, with its framing, in class n.
	slack = 16 << 10
)

var pools [classes]sync.Pool

// Buffer is a slice on loan.
type Buffer struct {
	Bytes []byte
	class int
}

// Get lends a buffer of n bytes, which hold whatever they last held.
func Get(n int) *Buffer {
	class := max(bits.Len(uint(max(n-slack, 1)-1)), smallest) - smallest
	if class >= classes {
		return &Buffer{Bytes: make([]byte, n), class: class}
	}
	b, ok := pools[class].Get().(*Buffer)
	if !ok {
		b = &Buffer{Bytes: make([]byte, 1<<(smallest+class)+slack), class: class}
	}
	b.Bytes = b.Bytes[:n]
	return b
}

// Release takes the buffer back. Nothing may use its bytes afterwards. It does
// nothing on nil.
func (b *Buffer) Release() {
	if b != nil && b.class < classes {
		pools[b.class].Put(b)
	}
}
