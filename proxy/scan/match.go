package scan

import (
	"context"
	"slices"

	"kafseek/proxy/batch"
	"kafseek/shared/wire"
)

// task is a claimed piece on its way through the matcher, which reads only
// what never changes in the lane.
type task struct {
	lane     *lane
	piece    *piece
	span     wire.Span
	batches  []batch.Batch // in reading order
	backward bool
	probing  bool  // only look at the times
	stable   int64 // records from here on are pending
	room     room
	outcome  *outcome // nil if the search ended first
}

// room bounds what one task may hold for the merge. It always holds one hit.
type room struct{ hits, bytes int }

// outcome is what was found in a span.
type outcome struct {
	span wire.Span // less than the task's if the room ran out
	read tally
	hits []held
	gaps []wire.Gap
	edge int64 // the rank of the last records read, or unranked
	run  lateTail
}

// lateTail describes the late records at the end of a span that was read forwards.
type lateTail struct {
	length int64
	broken bool  // something else came before them
	start  int64 // if so, the offset after that
}

// edgeRecords is how many records set a lane's edge: the one that ranks first
// among them does, so that a single stray time cannot.
const edgeRecords = 8

// matcher works through one task.
type matcher struct {
	*request
	*task
	preview preview
	census  Counting
	reader  *batch.Reader

	out        outcome
	weight     int                // of out.hits
	recent     [edgeRecords]int64 // times of the latest records, in a ring
	seen       int                // records that went into recent
	found      []match            // in the current batch, by offset
	foundBytes int
	partial    bool // found lacks the batch's later matches, so its last one only marks where to stop
	current    view
}

// match is a record that matched, still borrowed from its batch.
type match struct {
	view
	before, through tally // of the batch, by offset: without this record and with it
}

// match runs a job's tasks, on one core.
func (s *Search) match(ctx context.Context, j *job) {
	select {
	case reader := <-s.scanner.readers:
		defer s.scanner.putReader(reader)
		m := matcher{request: &s.request, preview: s.preview, census: s.counting, reader: reader}
		for _, t := range j.tasks {
			m.task, m.weight, m.seen = t, 0, 0
			t.outcome = m.run(ctx)
		}
	case <-ctx.Done():
	}
}

func (m *matcher) run(ctx context.Context) *outcome {
	m.out = outcome{span: m.span, edge: unranked}
	for i := range m.batches {
		if ctx.Err() != nil {
			return nil
		}
		read, err := m.walk(ctx, &m.batches[i])
		if err != nil {
			m.skip(i, err)
		} else if !m.keep(read) {
			return m.result(ctx)
		}
	}
	for i, timestamp := range m.recent[:min(m.seen, edgeRecords)] {
		if rank := m.rank(timestamp); i == 0 || rank < m.out.edge {
			m.out.edge = rank
		}
	}
	return m.result(ctx)
}

// result is nil once ctx has ended, since that may have cut a batch or a decoder short.
func (m *matcher) result(ctx context.Context) *outcome {
	if ctx.Err() != nil {
		return nil
	}
	return new(m.out)
}

// keep copies the batch's matches out as hits. If the room runs out, it ends
// the outcome before the first match that it left, and returns false.
func (m *matcher) keep(read tally) bool {
	if m.backward {
		slices.Reverse(m.found)
	}
	for i := range m.found {
		found := &m.found[i]
		before := m.out.read.plus(found.before)
		if m.backward {
			before = m.out.read.plus(read.minus(found.through))
		}
		if len(m.out.hits) >= m.room.hits || m.weight >= m.room.bytes || m.partial && i == len(m.found)-1 {
			m.out.read, m.out.edge = before, m.rank(found.Timestamp)
			m.out.run = lateTail{broken: true, start: found.Offset} // the match will break any run
			if m.backward {
				m.out.span.From = found.Offset + 1
			} else {
				m.out.span.To = found.Offset
			}
			return false
		}
		hit := m.preview.hit(m.lane.topic, m.lane.Partition, &found.view, m.query)
		m.weight += hit.Weight()
		m.out.hits = append(m.out.hits, held{hit, m.rank(found.Timestamp), before})
	}
	m.out.read = m.out.read.plus(read)
	return true
}

// skip notes batch i as a gap. Its header cannot be trusted, and an old one has
// no first offset, so the gap takes in all the offsets between its neighbours.
func (m *matcher) skip(i int, cause error) {
	lower, upper := i-1, i+1
	if m.backward {
		lower, upper = upper, lower
	}
	gap := m.span
	if lower >= 0 && lower < len(m.batches) {
		gap.From = max(gap.From, m.batches[lower].Last+1)
	}
	if upper >= 0 && upper < len(m.batches) {
		gap.To = min(gap.To, m.batches[upper].First)
	}
	if gap.Len() <= 0 {
		gap = m.span // its neighbour is damaged too
	}
	m.out.gaps = append(m.out.gaps, wire.Gap{Span: gap, Reason: "a batch could not be read: " + cause.Error()})
	m.out.run = lateTail{broken: true, start: gap.To}
}
