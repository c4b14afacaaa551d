package main

import (
	"bufio"
	"context"
	"os/exec"
	"strings"

	"github.com/gorilla/websocket"
)

// proxy is a running kafseek serve, with the default settings.
type proxy struct {
	cmd *exec.Cmd
	url string // of its socket
}

// startProxy starts one that ends with ctx at the latest. It must be stopped.
func (b bench) startProxy(ctx context.Context) (*proxy, error) {
	p := &proxy{cmd: exec.CommandContext(ctx, b.kafseek, "serve", "--listen", "127.0.0.1:0", "--brokers", b.broker)}
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		p.stop()
		return nil, err
	}
	_, address, _ := strings.Cut(strings.TrimSpace(line), "http://")
	p.url = "ws://" + address + "ws"
	return p, nil
}

func (p *proxy) dial(ctx context.Context) (*websocket.Conn, error) {
	socket, response, err := websocket.DefaultDialer.DialContext(ctx, p.url, nil)
	if err != nil {
		return nil, err
	}
	return socket, response.Body.Close()
}

// stop ends the process and gives its peak memory.
func (p *proxy) stop() int64 {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.cmd.Wait()         // it was killed
	return peakMemory(p.cmd.ProcessState)
}
