package broker

import (
	"context"
	"net"
	"time"
)

// dial opens a connection that ends with the node.
func (n *node) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	unwatch := context.AfterFunc(n.life, func() { conn.Close() })
	return &guardedConn{Conn: conn, patience: n.patience, unwatch: unwatch}, nil
}

// guardedConn covers two gaps in kafka-go. It gives every read and write a
// deadline that moves on while bytes flow, so a slow link works and a silent
// broker does not hang. And it checks the first answer's length, which
// kafka-go would trust enough to allocate by.
type guardedConn struct {
	net.Conn
	patience time.Duration
	unwatch  func() bool
	greeted  bool
	stranger bool
}

func (c *guardedConn) Read(p []byte) (int, error) {
	if c.stranger {
		return 0, errNotKafka // kafka-go reads on after an error
	}
	if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	if !c.greeted && n > 0 {
		c.greeted = true
		// A list of API versions is far below 64 KiB, so its length starts with two zeros.
		if c.stranger = p[0] != 0 || n > 1 && p[1] != 0; c.stranger {
			return 0, errNotKafka
		}
	}
	return n, err
}

func (c *guardedConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *guardedConn) Close() error {
	c.unwatch()
	return c.Conn.Close()
}
