package scan

import (
	"cmp"
	"math"
)

// budget is what is left of a search's caps at one moment.
type budget struct {
	scanCap  int64
	records  int64 // neither read nor claimed
	offsets  int64 // not yet claimed, in lanes that can be read
	lanes    int64 // that can be read
	fetching int64 // lanes with a fetch under way, each of which needs a record

	bytes      int64 // neither fetched nor asked for
	untouched  bool  // nothing was fetched or asked for yet
	batchBytes int   // the largest batch lately seen in any lane
}

func (r *run) budget() budget {
	spent := r.fetchedBytes + r.askedBytes
	b := budget{scanCap: r.caps.ScanCap, records: r.caps.ScanCap - r.tail.retired.scanned, bytes: r.caps.ByteCap - spent, untouched: spent == 0}
	for _, l := range r.lanes {
		b.records -= l.read.scanned
		b.batchBytes = max(b.batchBytes, l.batchBytes)
		for _, p := range l.pieces {
			if b.records -= p.records; !p.claimed && l.active() {
				b.offsets += min(p.Len(), math.MaxInt64-b.offsets)
			}
		}
		if l.active() {
			b.lanes++
		}
		if l.fetching {
			b.fetching++
		}
	}
	return b
}

// share is how many records the lane may take from p. Where the scan cap will
// not stretch to everything, lanes take small turns, so that they all stop at
// about the same time in the log.
func (b *budget) share(l *lane, p *piece) int64 {
	share := b.records
	if b.offsets > b.records && b.lanes > 1 {
		const turns = 50
		if l.ahead == unranked {
			share = b.scanCap / (4 * b.lanes) // enough to learn its place in time
		} else {
			share = max(b.records/b.lanes, b.scanCap/turns)
		}
		share = min(max(share, 1), b.records)
	}
	if l.Late != nil && p.From >= l.Late.At {
		share = min(share, lateRun-l.Late.Run)
	}
	return share
}

// bytesFor is the least that a fetch for the lane must be allowed and the most
// that it may ask. A broker sends a first batch whole whatever was asked, so
// there must be room for one, except at the very start: every search advances.
func (b *budget) bytesFor(l *lane) (least, most int, ok bool) {
	least = cmp.Or(l.batchBytes, b.batchBytes, firstFetch)
	return least, int(min(b.bytes, math.MaxInt32)), b.bytes >= int64(least) || b.untouched
}

func (b *budget) spend(bytes int) {
	b.bytes -= int64(bytes)
	b.untouched = false
	b.fetching++
}
