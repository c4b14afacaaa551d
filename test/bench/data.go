package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/test/bench/orders"
	"kafseek/test/kafkatest"
)

const (
	usualPartitions = 12
	usualBatch      = 64 << 10
	// loneBatch has room for the longest order, and not for the two shortest.
	loneBatch = 800
)

// dataSet is one topic to search.
type dataSet struct {
	topic      string
	codec      kgo.CompressionCodec
	partitions int32
	batchBytes int32
	records    int
	value      func(orders.Order) ([]byte, error)

	stored int64 // on the broker's disk, once written
}

// dataSets are all the topics. Each after the first three differs from lz4 in one way,
// except that lone records are not compressed.
type dataSets struct {
	plain, lz4, zstd                 *dataSet
	escapes, lone, wide, avro, large *dataSet
	rows                             *dataSet // for Refine
}

func newDataSets(records int, asAvro func(json string) ([]byte, error)) dataSets {
	set := func(topic string, change func(*dataSet)) *dataSet {
		s := &dataSet{
			topic: "orders-" + topic, codec: kgo.Lz4Compression(), partitions: usualPartitions, batchBytes: usualBatch, records: records,
			value: func(o orders.Order) ([]byte, error) { return o.JSON, nil },
		}
		change(s)
		return s
	}
	return dataSets{
		plain:   set("plain", func(s *dataSet) { s.codec = kgo.NoCompression() }),
		lz4:     set("lz4", func(*dataSet) {}),
		zstd:    set("zstd", func(s *dataSet) { s.codec = kgo.ZstdCompression() }),
		escapes: set("escapes", func(s *dataSet) { s.value = func(o orders.Order) ([]byte, error) { return o.Escaped(), nil } }),
		lone:    set("lone", func(s *dataSet) { s.codec, s.batchBytes = kgo.NoCompression(), loneBatch }),
		wide:    set("wide", func(s *dataSet) { s.partitions = 500 }),
		avro:    set("avro", func(s *dataSet) { s.value = func(o orders.Order) ([]byte, error) { return asAvro(string(o.JSON)) } }),
		large:   set("large", func(s *dataSet) { s.records *= 10 }),
		rows:    set("rows", func(s *dataSet) { s.records = refineRows }),
	}
}

func (d dataSets) codecs() []*dataSet { return []*dataSet{d.plain, d.lz4, d.zstd} }

func (d dataSets) awkward() []*dataSet { return []*dataSet{d.escapes, d.lone, d.wide} }

func (d dataSets) searched() []*dataSet {
	return append(append(d.codecs(), d.awkward()...), d.avro, d.large)
}

// write fills the topics that are not written yet.
func (b *bench) write(ctx context.Context, sets ...*dataSet) error {
	for _, set := range sets {
		if set.stored > 0 {
			continue
		}
		log.Printf("Writing %d records to %s", set.records, set.topic)
		if err := set.write(ctx, []string{b.broker}); err != nil {
			return fmt.Errorf("write %s: %w", set.topic, err)
		}
	}
	return nil
}

func (s *dataSet) write(ctx context.Context, addrs []string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	if err := kafkatest.CreateTopic(ctx, addrs, s.topic, int(s.partitions), nil); err != nil {
		return err
	}
	client, err := kafkatest.NewClient(addrs,
		kgo.DefaultProduceTopic(s.topic), kgo.ProducerBatchCompression(s.codec), kgo.ProducerBatchMaxBytes(s.batchBytes),
		kgo.ProducerLinger(time.Minute), kgo.MaxBufferedRecords(1000*int(s.partitions)), // so that batches leave when full
	)
	if err != nil {
		return err
	}
	defer client.Close()

	written, random := kgo.AbortingFirstErrPromise(client), rand.New(rand.NewPCG(2, 2))
	for o := range orders.All(s.records) {
		value, err := s.value(o)
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			break
		}
		client.Produce(ctx, &kgo.Record{Partition: random.Int32N(s.partitions), Timestamp: o.Placed, Key: []byte(o.ID), Value: value}, written.Promise())
	}
	if err := client.Flush(ctx); err != nil {
		return err
	}
	if err := written.Err(); err != nil {
		return err
	}
	dirs, err := kadm.NewClient(client).DescribeBrokerLogDirs(ctx, 0, nil)
	dirs.EachPartition(func(p kadm.DescribedLogDirPartition) {
		if p.Topic == s.topic {
			s.stored += p.Size
		}
	})
	return err
}
