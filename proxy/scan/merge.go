package scan

// deliver hands over the hits whose turn has come, until the page has no room.
//
// Hits keep their order within a lane, and lanes merge by rank, ties going to
// the earlier topic and partition. A hit waits while a lane without hits has
// yet to read as far as its time. When reading is over, nothing waits.
func (r *run) deliver(readingOver bool) {
	for !r.full() {
		var first *lane
		var firstRank int64
		for _, l := range r.lanes {
			rank := l.edge
			if len(l.hits) > 0 {
				rank = l.hits[0].rank
			} else if readingOver || !l.active() {
				continue
			}
			if first == nil || rank < firstRank {
				first, firstRank = l, rank
			}
		}
		if first == nil || len(first.hits) == 0 {
			return
		}
		if !r.page.Take(&first.hits[0].hit) {
			r.refused = true
			return
		}
		first.hits[0] = held{}
		first.hits = first.hits[1:]
		r.hits++
		r.pageHits++
	}
}

// wanted is how many more hits this page can take.
func (r *run) wanted() int64 {
	wanted := r.caps.Limit - r.hits
	if r.page.Hits > 0 {
		wanted = min(wanted, int64(r.page.Hits)-r.pageHits)
	}
	return wanted
}

func (r *run) full() bool { return r.refused || r.wanted() <= 0 }

// room is what one task may hold. All lanes together hold about r.heldBytes.
func (r *run) room() room {
	const mostHits = 20_000
	return room{hits: int(min(max(r.wanted(), 1), mostHits)), bytes: max(r.heldBytes/len(r.lanes), 1)}
}
