package scan

import (
	"kafseek/proxy/batch"
	"kafseek/shared/wire"
)

const (
	// firstFetch holds one batch of the usual 64 KiB, so that a cheap search stays cheap.
	firstFetch = 80 << 10
	// firstWindow is what the next fetch aims to read. Each later one doubles it.
	firstWindow = 32 << 10
)

// gauge is what a lane has learnt of its log, for sizing and ordering fetches.
// A wrong guess costs time or bytes, never a record.
type gauge struct {
	window      int     // bytes that the next fetch aims to read
	offsetBytes float64 // stored bytes per offset; 0 until known
	batchBytes  int     // the largest batch in the latest answer
	starved     bool    // the latest answer had no room for this lane
	ahead       int64   // the rank that fetching has reached, or unranked
	stride      int64   // how far the latest fetch moved that
}

// restart goes back to small fetches.
func (g *gauge) restart(rank int64) {
	g.window, g.ahead, g.stride = firstWindow, rank, 0
}

// aim says where to fetch and how much, so as to read up to `offsets` offsets
// from the near end of span in at most `most` bytes.
//
// Kafka reads only forwards, so going backwards means guessing an offset from
// which the answer will just reach what was already read.
func (g *gauge) aim(span wire.Span, backward bool, offsets int64, most int) (offset int64, bytes int) {
	if g.offsetBytes == 0 {
		if bytes = min(max(firstFetch, g.batchBytes), most); backward {
			return span.To - 1, bytes
		}
		return span.From, bytes
	}
	const margin = 1.04 // a fetch that falls short costs a round trip
	room := float64(min(g.window, most-g.batchBytes))
	offsets = max(int64(min(float64(min(offsets, span.Len())), room/g.offsetBytes/margin)), 1)
	// The batch that holds the offset begins before it.
	bytes = min(int(float64(offsets)*g.offsetBytes*margin)+g.batchBytes+g.batchBytes/16, most)
	if backward {
		return span.To - offsets, bytes
	}
	return span.From, bytes
}

// measure learns from the batches that a fetch at offset brought.
func (g *gauge) measure(offset int64, batches []batch.Batch, fullWindow int) {
	total := 0
	g.batchBytes = 0
	for i := range batches {
		total += batches[i].Size()
		g.batchBytes = max(g.batchBytes, batches[i].Size())
	}
	offsets := batches[len(batches)-1].Last + 1 - min(offset, batches[0].First)
	g.offsetBytes = float64(total) / float64(max(offsets, 1))
	g.window = min(2*g.window, fullWindow)
}

// reach notes that fetching went from one rank to another.
func (g *gauge) reach(near, far int64) {
	if far == unranked {
		return
	}
	if g.ahead != unranked {
		near = g.ahead
	}
	if g.ahead, g.stride = far, 0; near != unranked && far > near {
		g.stride = far - near
	}
}
