package kafka_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// relay stands between the program and a cluster, to watch and delay what passes.
type relay struct {
	addrs       []string // one for each broker
	behind      []string
	beforeFetch func()

	received  atomic.Int64 // bytes from the brokers
	throttled atomic.Int64 // fetches that a quota held back
}

// relay starts a relay. beforeFetch, unless nil, runs before each fetch is passed on.
func (k kafka) relay(t *testing.T, beforeFetch func()) *relay {
	t.Helper()
	r := &relay{behind: k.Addrs(), beforeFetch: beforeFetch}
	var listeners []net.Listener
	for range r.behind {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		context.AfterFunc(t.Context(), func() { listener.Close() })
		listeners, r.addrs = append(listeners, listener), append(r.addrs, listener.Addr().String())
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for i, listener := range listeners {
		running.Go(func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				running.Go(func() { r.carry(t.Context(), client, r.behind[i]) })
			}
		})
	}
	return r
}

func (r *relay) brokers() string { return strings.Join(r.addrs, ",") }

// search is kafka.search through the relay.
func (r *relay) search(t *testing.T, args ...string) result {
	t.Helper()
	return parseSearch(t, run(t, slices.Concat([]string{"search"}, args, []string{"--json", "--brokers", r.brokers()})...))
}

// carry serves one connection until either side closes it.
func (r *relay) carry(ctx context.Context, client net.Conn, addr string) {
	defer client.Close()
	broker, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer broker.Close()
	defer context.AfterFunc(ctx, func() { client.Close(); broker.Close() })()
	for err == nil {
		err = r.exchange(client, broker)
	}
}

func (r *relay) exchange(client, broker net.Conn) error {
	request, err := readKafkaFrame(client)
	if err != nil {
		return err
	}
	key := kmsg.Key(binary.BigEndian.Uint16(request[4:]))
	if key == kmsg.Fetch && r.beforeFetch != nil {
		r.beforeFetch()
	}
	if _, err := broker.Write(request); err != nil {
		return err
	}
	response, err := readKafkaFrame(broker)
	if err != nil {
		return err
	}
	r.received.Add(int64(len(response)))
	const throttleAt = 9 // after the size, the correlation id and an empty list of tags
	if key == kmsg.Fetch && binary.BigEndian.Uint32(response[throttleAt:]) > 0 {
		r.throttled.Add(1)
	}
	if key == kmsg.Metadata { // or the program would go straight to the brokers
		for i, addr := range r.behind {
			response = bytes.ReplaceAll(response, advertisedAs(addr), advertisedAs(r.addrs[i]))
		}
	}
	_, err = client.Write(response)
	return err
}

// advertisedAs is an address as a Metadata answer spells it.
func advertisedAs(addr string) []byte {
	parsed := netip.MustParseAddrPort(addr)
	return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
}

// readKafkaFrame reads one message, with the size that comes before it.
func readKafkaFrame(from io.Reader) ([]byte, error) {
	var size [4]byte
	if _, err := io.ReadFull(from, size[:]); err != nil {
		return nil, err
	}
	frame := make([]byte, len(size)+int(binary.BigEndian.Uint32(size[:])))
	_, err := io.ReadFull(from, frame[copy(frame, size[:]):])
	return frame, err
}
