package scan

import (
	"context"
	"errors"

	"kafseek/proxy/batch"
	"kafseek/proxy/broker"
)

// job is one fetch and the matching of what it brings. It passes between the
// run's goroutine and one that works for it, and only its holder touches it.
type job struct {
	leader    int32
	isolation broker.Isolation
	failures  int // of its lanes, which sets how long it waits first
	windows   []window
	bytes     int // set aside for the answer

	memory  int64 // taken from the Scanner
	fetched *broker.Fetched
	answers []answer // one for each window
	got     int      // bytes
	tasks   []*task
}

// answer is what a fetch brought for one partition.
type answer struct {
	batches  []batch.Batch
	cutBytes int   // the size of a last batch that did not fit
	damage   error // a header after the batches makes no sense
	end      int64 // the high watermark, or -1
	logStart int64 // looked up after ErrOutOfRange
	err      error
}

// fetch fills in the job's answers. It reads nothing of the lanes.
func (s *Scanner) fetch(ctx context.Context, j *job) {
	wants := make([]broker.Want, len(j.windows))
	for i, w := range j.windows {
		wants[i] = w.want
	}
	j.answers = make([]answer, len(wants))
	err := s.admit(ctx, j)
	if err == nil {
		j.fetched, err = s.cluster.Fetch(ctx, j.leader, j.isolation, wants)
	}
	var moved []string
	for i, want := range wants {
		a := &j.answers[i]
		if a.err = err; err == nil {
			got := j.fetched.Got[i]
			j.got += len(got.Data)
			a.end, a.err = got.HighWatermark, got.Err
			a.batches, a.cutBytes, a.damage = batch.Split(nil, got.Data, got.Aborted)
		}
		if errors.Is(a.err, broker.ErrOutOfRange) {
			start := s.cluster.Offsets(ctx, []broker.Partition{want.Partition}, broker.LogStart, broker.ReadUncommitted)[want.Partition]
			if a.logStart = start.Offset; start.Err != nil {
				a.err = start.Err
			}
		} else if a.err != nil {
			moved = append(moved, want.Topic)
		}
	}
	s.pace.settle(j.got - j.bytes)
	if len(moved) > 0 && ctx.Err() == nil {
		_, _ = s.cluster.Topics(ctx, moved...) // if this fails too, the old leaders are the best guess
	}
}

// admit waits until the job may ask: for the rate, after a failure, and for memory.
func (s *Scanner) admit(ctx context.Context, j *job) error {
	if err := s.pace.pay(ctx, j.bytes); err != nil {
		return err
	}
	if err := broker.Pause(ctx, broker.Backoff(j.failures)); err != nil {
		return err
	}
	memory := min(int64(j.bytes), fetchMemory)
	if err := s.memory.Acquire(ctx, memory); err != nil {
		return err
	}
	j.memory = memory
	return nil
}

// release gives back what the job holds. Its batches must not be used again.
func (s *Scanner) release(j *job) {
	j.fetched.Release()
	s.memory.Release(j.memory)
	j.memory = 0
}
