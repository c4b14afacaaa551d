package registry

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	maxSchemas    = 1024
	maxCacheBytes = 32 << 20 // of schema text
	maxFailures   = 4096

	failureLife = 30 * time.Second
	retryEvery  = time.Second      // in the background, while a failure stands
	loadTimeout = 10 * time.Second // for a schema with all its references
	slowFailure = time.Second      // waiting this long for each id would stall a search
)

// Cache holds compiled schemas, and briefly the failures to get them. It is
// safe for concurrent use.
type Cache[T any] struct {
	fetch   func(context.Context, int32) (*Schema, error)
	compile func(*Schema) (T, error)
	life    context.Context // loads outlast the search that asked, for the sake of the next
	end     context.CancelFunc
	loads   singleflight.Group
	retries *rate.Limiter

	mu       sync.Mutex
	schemas  *simplelru.LRU[int32, compiled[T]]
	bytes    int
	failures *simplelru.LRU[int32, *failure] // kept apart, so that bogus ids evict no schema
	down     *failure
}

type compiled[T any] struct {
	value T
	bytes int
}

type failure struct {
	err     error
	at      time.Time
	settled bool // asking again would give the same answer
}

// NewCache makes a cache of what compile makes of fetched schemas.
func NewCache[T any](fetch func(context.Context, int32) (*Schema, error), compile func(*Schema) (T, error)) *Cache[T] {
	c := &Cache[T]{fetch: fetch, compile: compile, retries: rate.NewLimiter(rate.Every(retryEvery), 1)}
	c.life, c.end = context.WithCancel(context.Background())
	// NewLRU fails only for a size below one.
	c.schemas, _ = simplelru.NewLRU(maxSchemas, func(_ int32, old compiled[T]) { c.bytes -= old.bytes })
	c.failures, _ = simplelru.NewLRU[int32, *failure](maxFailures, nil)
	return c
}

// Close cancels the loads under way.
func (c *Cache[T]) Close() { c.end() }

// recall gives the schema, or a failure that binds a search begun at since, or neither.
func (c *Cache[T]) recall(id int32, since time.Time) (value T, found bool, standing *failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s, found := c.schemas.Get(id); found {
		return s.value, true, nil
	}
	own, _ := c.failures.Peek(id)
	for _, f := range [...]*failure{own, c.down} {
		if f != nil && (f.settled || f.at.After(since)) && time.Since(f.at) < failureLife {
			return value, false, f
		}
	}
	return value, false, nil
}

// load fetches and compiles a schema, once for all who ask meanwhile. If this
// call is the one that does so and it fails, failed hears why.
func (c *Cache[T]) load(id int32, failed func(error)) <-chan singleflight.Result {
	return c.loads.DoChan(strconv.Itoa(int(id)), func() (any, error) {
		ctx, cancel := context.WithTimeout(c.life, loadTimeout)
		defer cancel()
		began := time.Now()
		schema, err := c.fetch(ctx, id)
		if err != nil {
			missing := errors.Is(err, ErrMissing)
			if !missing && time.Since(began) > slowFailure {
				err = outage{err}
			}
			c.fail(id, &failure{err, time.Now(), missing})
			failed(err)
			return nil, err
		}
		value, err := c.compile(schema)
		if err != nil {
			c.fail(id, &failure{err, time.Now(), true})
			return nil, err
		}
		c.keep(id, compiled[T]{value, schema.size()})
		return value, nil
	})
}

func (c *Cache[T]) fail(id int32, f *failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failures.Add(id, f)
	if c.down = nil; isOutage(f.err) {
		c.down = f
	}
}

func (c *Cache[T]) keep(id int32, s compiled[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down = nil
	c.failures.Remove(id)
	c.schemas.Remove(id)
	c.schemas.Add(id, s)
	for c.bytes += s.bytes; c.bytes > maxCacheBytes; {
		c.schemas.RemoveOldest()
	}
}

func isOutage(err error) bool {
	_, is := errors.AsType[outage](err)
	return is
}
