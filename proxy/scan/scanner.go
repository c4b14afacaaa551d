// Package scan reads a bounded slice of Kafka and says exactly which.
//
// A Search has a lane for each partition. One goroutine owns the lanes: it
// picks what to fetch (schedule.go), takes what came back out of the budget
// (claim.go), and merges hits by time (merge.go). Other goroutines only fetch
// (fetch.go) and match (match.go), and report back.
package scan

import (
	"runtime"

	"golang.org/x/sync/semaphore"

	"kafseek/proxy/access/mask"
	"kafseek/proxy/batch"
	"kafseek/proxy/broker"
	"kafseek/proxy/decode"
	"kafseek/shared/wire"
)

const (
	// MaxInflated is the most that one batch may inflate to. A larger one is a gap.
	MaxInflated = 64 << 20
	// fetchMemory bounds the bytes that all searches together have asked
	// brokers for and not yet matched.
	fetchMemory = 96 << 20
)

// Limits bind all the searches of one Scanner. A zero means no limit.
type Limits struct {
	Ceilings wire.Caps // a search that asks for more is lowered to these
	Searches int       // at once; others wait their turn
	Tails    int       // live tails at once
	Rate     int64     // bytes fetched per second
}

// Scanner runs searches on one cluster. It is safe for concurrent use.
type Scanner struct {
	cluster  *broker.Cluster
	limits   Limits
	decoders *decode.Decoders
	masks    mask.Rules
	slots    *semaphore.Weighted // nil when searches are not limited
	tails    *semaphore.Weighted // likewise
	memory   *semaphore.Weighted
	pace     *pacer
	// readers has one entry a core. Matching holds one, which bounds both the
	// CPU and the inflated batches in memory.
	readers chan *batch.Reader
}

// New returns a Scanner that reads from cluster.
func New(cluster *broker.Cluster, limits Limits) *Scanner {
	s := &Scanner{
		cluster: cluster, limits: limits, memory: semaphore.NewWeighted(fetchMemory),
		pace: &pacer{rate: limits.Rate}, readers: make(chan *batch.Reader, runtime.GOMAXPROCS(0)),
	}
	s.slots, s.tails = slots(limits.Searches), slots(limits.Tails)
	s.decoders, _ = decode.New(decode.Settings{}) // empty settings are always right
	for range cap(s.readers) {
		s.readers <- batch.NewReader(MaxInflated)
	}
	return s
}

func slots(n int) *semaphore.Weighted {
	if n == 0 {
		return nil
	}
	return semaphore.NewWeighted(int64(n))
}

// DecodeWith gives the Scanner schemas. Call it before the first search.
func (s *Scanner) DecodeWith(decoders *decode.Decoders) *Scanner {
	s.decoders = decoders
	return s
}

// Formats lists the names that wire.Formats can take.
func (s *Scanner) Formats() []string { return s.decoders.Choices() }

// Limits are the limits that the Scanner was made with.
func (s *Scanner) Limits() Limits { return s.limits }

func (s *Scanner) putReader(r *batch.Reader) {
	r.Trim()
	s.readers <- r
}
