package main

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/test/kafkatest"
)

const (
	partitions = 12
	batchBytes = 64 << 10
)

// dataSet is one topic to search.
type dataSet struct {
	topic   string
	codec   kgo.CompressionCodec
	records func(count int) iter.Seq[*kgo.Record]
}

var dataSets = []dataSet{
	{"orders-plain", kgo.NoCompression(), orders},
	{"orders-lz4", kgo.Lz4Compression(), orders},
	{"orders-zstd", kgo.ZstdCompression(), orders},
}

// write fills a data set's topic and returns its size on the broker's disk.
func (b bench) write(ctx context.Context, set dataSet) (stored int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	addrs := []string{b.broker}
	if err := kafkatest.CreateTopic(ctx, addrs, set.topic, partitions, nil); err != nil {
		return 0, err
	}
	client, err := kafkatest.NewClient(addrs,
		kgo.DefaultProduceTopic(set.topic),
		kgo.ProducerBatchCompression(set.codec),
		kgo.ProducerBatchMaxBytes(batchBytes),
		kgo.ProducerLinger(time.Minute), // so that batches leave only when full
	)
	if err != nil {
		return 0, err
	}
	defer client.Close()

	written := kgo.AbortingFirstErrPromise(client)
	for r := range set.records(b.records) {
		if ctx.Err() != nil {
			break
		}
		client.Produce(ctx, r, written.Promise())
	}
	if err := client.Flush(ctx); err != nil {
		return 0, err
	}
	if err := written.Err(); err != nil {
		return 0, err
	}
	dirs, err := kadm.NewClient(client).DescribeBrokerLogDirs(ctx, 0, nil)
	dirs.EachPartition(func(p kadm.DescribedLogDirPartition) {
		if p.Topic == set.topic {
			stored += p.Size
		}
	})
	return stored, err
}

// maxOrders keeps order ids the same length, so that none contains another.
const maxOrders = 80_000_000

func orderID(n int) string { return fmt.Sprintf("order-%d", 10_000_000+n) }

// orders gives the same JSON orders of about 500 bytes on every run, a
// millisecond apart.
func orders(count int) iter.Seq[*kgo.Record] {
	return func(yield func(*kgo.Record) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		start := time.Date(2026, 3, 10, 14, 0, 0, 0, time.UTC)
		for n := range count {
			id, placed := orderID(n), start.Add(time.Duration(n)*time.Millisecond)
			r := &kgo.Record{
				Partition: random.Int32N(partitions), Timestamp: placed, Key: []byte(id), Value: order(random, id, placed),
			}
			if !yield(r) {
				return
			}
		}
	}
}

func order(random *rand.Rand, id string, placed time.Time) []byte {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	customer := random.IntN(200_000)
	value := fmt.Appendf(make([]byte, 0, 640),
		`{"id":%q,"placedAt":%q,"status":%q,"traceId":"%016x%016x",`+
			`"customer":{"id":%d,"email":"customer%d@example.com","tier":%q},"items":[`,
		id, placed.Format("2006-01-02T15:04:05.000Z"), pick("RECEIVED", "VALIDATED", "PAID", "SHIPPED"),
		random.Uint64(), random.Uint64(), customer, customer, pick("standard", "silver", "gold"))
	total := 0
	for range 1 + random.IntN(3) {
		quantity, price := 1+random.IntN(4), 199+random.IntN(20_000)
		total += quantity * price
		value = fmt.Appendf(value, `{"sku":"SKU-%05d","name":%q,"quantity":%d,"price":%d.%02d},`,
			random.IntN(50_000), pick("Desk lamp", "Kettle", "Rain jacket", "Notebook", "Headphones"), quantity, price/100, price%100)
	}
	return fmt.Appendf(value[:len(value)-1],
		`],"total":%d.%02d,"currency":"EUR","payment":{"method":%q,"last4":"%04d"},`+
			`"shipping":{"city":%q,"postcode":"%05d","carrier":%q}}`,
		total/100, total%100, pick("card", "wallet", "transfer"), random.IntN(10_000),
		pick("Lisbon", "Köln", "Lyon", "Utrecht", "Kraków"), random.IntN(100_000), pick("post", "courier", "locker"))
}
