package batch

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// gzipWindow is the most that the decoder hands over in one read.
const gzipWindow = 32 << 10

type gzipInflater struct {
	src    bytes.Reader
	reader gzip.Reader
}

func (g *gzipInflater) inflate(dst, src []byte, limit int) ([]byte, error) {
	g.src.Reset(src)
	defer g.src.Reset(nil) // or an idle Reader would pin a fetch buffer
	if err := g.reader.Reset(&g.src); err != nil {
		return dst, err
	}
	for len(dst) <= limit {
		dst = grow(dst, gzipWindow, limit+2*gzipWindow)
		n, err := g.reader.Read(dst[len(dst) : len(dst)+gzipWindow])
		dst = dst[:len(dst)+n]
		if errors.Is(err, io.EOF) {
			return dst, nil
		}
		if err != nil {
			return dst, err
		}
	}
	return dst, ErrTooLarge
}
