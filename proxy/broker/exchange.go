package broker

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kafseek/proxy/buffer"
)

const (
	// maxResponse bounds one answer. A broker sends its first batch whole,
	// whatever the fetch asked for.
	maxResponse = 128 << 20
	// longestExchange ends an answer that trickles in for ever.
	longestExchange = 2 * time.Minute
)

var (
	formatter    = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))
	correlations atomic.Int32
)

// exchange sends req once. If ctx ends first it returns at once, while the
// answer drains in the background: that keeps the connection, and the slot is
// held for as long as the broker is really at work.
func (n *node) exchange(ctx context.Context, req kmsg.Request) (kmsg.Response, *buffer.Buffer, error) {
	if err := n.takeSlot(ctx); err != nil {
		return nil, nil, err
	}
	c, resp := newCall(ctx, req), req.ResponseKind()

	type outcome struct {
		buf *buffer.Buffer
		err error
	}
	done := make(chan outcome)
	go func() {
		buf, err := n.roundTrip(c, resp)
		<-n.slots
		select {
		case done <- outcome{buf, err}:
		case <-ctx.Done():
			buf.Release()
		}
	}()
	select {
	case out := <-done:
		return resp, out.buf, out.err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (n *node) roundTrip(c *call, resp kmsg.Response) (*buffer.Buffer, error) {
	if n.life.Err() != nil {
		return nil, errors.New("the connection was closed")
	}
	ctx, cancel := context.WithTimeout(n.life, longestExchange)
	defer cancel()
	// The Transport may dial twice before it sends; together they get one wait.
	c.connecting = time.AfterFunc(n.patience, cancel)
	defer c.connecting.Stop()

	msg, err := n.transport.RoundTrip(ctx, kafka.TCP(n.addr), c)
	if err != nil {
		if ctx.Err() != nil && n.life.Err() == nil {
			return nil, ErrSilent
		}
		return nil, err
	}
	answer := msg.(*frame)
	if answer.body == nil {
		return nil, c.caller.Err()
	}
	if answer.dropped > 0 {
		return nil, answer.noRoom(resp)
	}
	if err := answer.decode(resp); err != nil {
		answer.loan.Release()
		return nil, err
	}
	n.noteThrottle(resp)
	return answer.loan, nil
}

// askDirectly sends a request of the greeting or the login, on a connection
// that the Transport does not have yet. The response has the type R.
func askDirectly[R kmsg.Response](conn io.ReadWriter, req kmsg.Request) (R, error) {
	resp := req.ResponseKind().(R)
	answer, err := newCall(context.Background(), req).over(conn)
	if err != nil {
		return resp, err
	}
	return resp, answer.decode(resp)
}

// call is an encoded request, dressed as a message that the Transport hands
// its connection to.
type call struct {
	key         int16
	correlation int32
	wire        []byte
	caller      context.Context
	connecting  *time.Timer
}

func newCall(caller context.Context, req kmsg.Request) *call {
	c := &call{key: req.Key(), correlation: correlations.Add(1), caller: caller}
	c.wire = formatter.AppendRequest(nil, req, c.correlation)
	return c
}

var _ protocol.RawExchanger = (*call)(nil)

func (c *call) ApiKey() protocol.ApiKey { return protocol.ApiKey(c.key) } //nolint:revive // kafka-go's name

func (c *call) Required(map[protocol.ApiKey]int16) bool { return true }

func (c *call) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	c.connecting.Stop()
	if c.caller.Err() != nil {
		return &frame{key: c.key}, nil // given up while connecting
	}
	return c.over(conn)
}

func (c *call) over(conn io.ReadWriter) (*frame, error) {
	answer := &frame{key: c.key}
	if _, err := conn.Write(c.wire); err != nil {
		return nil, err
	}
	var head [8]byte
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return nil, err
	}
	size := int(int32(binary.BigEndian.Uint32(head[:]))) - 4
	if size < 0 || int32(binary.BigEndian.Uint32(head[4:])) != c.correlation {
		return nil, errNotKafka
	}
	if size > maxResponse {
		return nil, fmt.Errorf("its answer of %d bytes is above the limit of %d", size, maxResponse)
	}
	if kmsg.Key(c.key) == kmsg.Fetch {
		if !c.hasRoom(size) {
			return answer, answer.drop(conn, size)
		}
		answer.loan = buffer.Get(size)
		answer.body = answer.loan.Bytes
	} else {
		answer.body = make([]byte, size)
	}
	if _, err := io.ReadFull(conn, answer.body); err != nil {
		answer.loan.Release()
		return nil, err
	}
	return answer, nil
}

// frame is an answer, from just after its correlation id.
type frame struct {
	key     int16
	body    []byte
	loan    *buffer.Buffer // behind body, for a fetch
	dropped int            // the size of a fetch's answer of which body is only the head
}

func (f *frame) ApiKey() protocol.ApiKey { return protocol.ApiKey(f.key) } //nolint:revive // kafka-go's name

func (f *frame) decode(resp kmsg.Response) error {
	reader := kbin.Reader{Src: f.body}
	if resp.IsFlexible() {
		kmsg.SkipTags(&reader)
	}
	if err := resp.ReadFrom(reader.Src); err != nil {
		return fmt.Errorf("its %s answer is malformed: %w", kmsg.NameForKey(f.key), err)
	}
	return nil
}
