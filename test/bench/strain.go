package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
	"kafseek/test/kafkatest"
)

const (
	// strainMemory is the container that the default settings are meant for.
	strainMemory = 512 << 20
	strainTopic  = "awkward"
)

// awkward are the values of strainTopic, one a partition. All but the first compress a thousandfold.
func awkward() [][]byte {
	noise := make([]byte, 20_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	nearMisses := []byte(strings.Repeat("a", 3999) + "b")
	return [][]byte{
		noise, make([]byte, 20_000_000), make([]byte, 100_000_000), bytes.Repeat(nearMisses, 1250), bytes.Repeat(nearMisses, 400),
		[]byte(strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)),
	}
}

// costly are requests that each strain another part of the memory budget.
func costly() (requests []wire.Request) {
	for _, query := range []string{"", `"de ad be ef 00 11"`, strings.Repeat("a", 4000), `/[a-z]{999}[a-z]{999}\d/`} {
		requests = append(requests, wire.Request{Type: wire.AskSearch, Search: &wire.Search{Topics: []string{strainTopic}, Query: query}})
	}
	for partition := range int32(4) {
		requests = append(requests, wire.Request{Type: wire.AskGet, Get: &wire.Get{Topic: strainTopic, Partition: partition, Whole: true}})
	}
	pages := &wire.Search{Topics: []string{"orders-plain", "orders-lz4", "orders-zstd"}, Since: "beginning", Caps: wire.Caps{Limit: 10_000}}
	return append(requests, wire.Request{Type: wire.AskSearch, Search: pages})
}

// strain times a small search while other clients ask for the costliest things and never read.
func (b *bench) strain(ctx context.Context, out io.Writer) error {
	const rude = 20
	if err := b.write(ctx, b.sets.codecs()...); err != nil {
		return err
	}
	length := b.loadTime / 4
	ctx, cancel := context.WithTimeout(ctx, length+commandTimeout)
	defer cancel()
	log.Printf("Straining the proxy for %s", length)
	if err := b.writeAwkward(ctx); err != nil {
		return fmt.Errorf("write %s: %w", strainTopic, err)
	}
	if _, err := memoryFloor(ctx); err != nil {
		return err
	}
	p, err := b.startProxy(ctx)
	if err != nil {
		return err
	}
	var clients sync.WaitGroup
	for range rude {
		clients.Go(func() { p.pester(ctx) })
	}
	taken, err := b.bystand(ctx, p, time.Now().Add(length))
	peak := p.stop()
	cancel()
	if clients.Wait(); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nBeside %d clients that ask for the costliest things and never read, %d searches for %s took %s (median) and at most %s. "+
		"The proxy's peak memory was %s, against a bound of %s.\n",
		rude, len(taken), errands[0].name, seconds(median(taken)), seconds(slices.Max(taken)), size(float64(peak)), size(strainMemory))
	if peak > strainMemory {
		return fmt.Errorf("the proxy took %s, which is above %s", size(float64(peak)), size(strainMemory))
	}
	return nil
}

func (b *bench) writeAwkward(ctx context.Context) error {
	const most = 101_000_000
	addrs, values := []string{b.broker}, awkward()
	if err := kafkatest.CreateTopic(ctx, addrs, strainTopic, len(values), map[string]string{"max.message.bytes": fmt.Sprint(most)}); err != nil {
		return err
	}
	client, err := kafkatest.NewClient(addrs, kgo.DefaultProduceTopic(strainTopic), kgo.ProducerBatchMaxBytes(most), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	if err != nil {
		return err
	}
	defer client.Close()
	for partition, value := range values {
		err = errors.Join(err, client.ProduceSync(ctx, &kgo.Record{Partition: int32(partition), Value: value}).FirstErr())
	}
	return err
}

// pester asks for everything costly, and stays connected without reading until ctx ends.
func (p *proxy) pester(ctx context.Context) {
	socket, err := p.dial(ctx)
	if err != nil {
		return // the bystander's own dial reports it
	}
	defer socket.Close()
	for i, request := range costly() {
		request.ID = int64(i + 1)
		_ = socket.WriteJSON(request) // the proxy may drop it
	}
	<-ctx.Done()
}

func (b *bench) bystand(ctx context.Context, p *proxy, end time.Time) (taken []float64, err error) {
	socket, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	for err == nil && (taken == nil || time.Now().Before(end)) {
		began := time.Now()
		err = b.runErrand(socket, b.sets.plain.topic, errands[0])
		taken = append(taken, time.Since(began).Seconds())
	}
	return taken, err
}
