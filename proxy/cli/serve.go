package cli

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"kafseek/proxy/config"
	"kafseek/proxy/demo"
	"kafseek/proxy/scan"
	"kafseek/proxy/server"
	"kafseek/shared/wire"
	"kafseek/web"
)

// serverFlags are shared by serve and demo.
type serverFlags struct {
	Listen      string   `default:"127.0.0.1:8080" placeholder:"127.0.0.1:8080" help:"Address to listen on. One beyond this machine needs --auth."`
	Auth        string   `placeholder:"none" help:"How clients are identified. With none, anyone who can connect can read every topic."`
	AllowOrigin []string `placeholder:"URL" help:"Accept pages from this origin too."`
	AllowHost   []string `placeholder:"NAME" help:"Answer to this host name too."`
	BasePath    string   `placeholder:"/p" help:"Serve under this path."`

	MaxLimit    count    `group:"Ceilings" default:"10000" help:"Hits of one search."`
	MaxScan     count    `group:"Ceilings" default:"10000000" help:"Records that one search reads."`
	MaxBytes    size     `group:"Ceilings" default:"4GiB" help:"Bytes that one search fetches."`
	MaxTime     duration `group:"Ceilings" default:"2m" help:"Time that one search runs."`
	MaxRate     size     `group:"Ceilings" default:"200MiB" help:"Bytes fetched per second, over all searches."`
	MaxSearches count    `group:"Ceilings" default:"8" help:"Searches at once."`
	MaxTails    count    `group:"Ceilings" default:"16" help:"Live tails at once."`
}

type serveCommand struct {
	clusterFlags `embed:""`
	serverFlags  `embed:""`
}

func (c *serveCommand) Run(in *invocation) error {
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	t, err := c.open()
	if err != nil {
		return err
	}
	defer t.close()
	return c.serve(in, listener, t, nil)
}

type demoCommand struct {
	serverFlags `embed:""`
}

func (c *demoCommand) Run(in *invocation) error {
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	embedded, err := demo.Start(in.ctx)
	if err != nil {
		return err
	}
	defer embedded.Close()
	settings := config.Cluster{Name: "demo", Pipelines: map[string][]wire.Stage{demo.Pipeline: demo.Stages()}}
	settings.Decoding.Registry.URL = embedded.Registry()
	t, err := newTarget(settings, embedded.Addrs())
	if err != nil {
		return err
	}
	defer t.close()
	return c.serve(in, listener, t, embedded.Examples(),
		"Or from another terminal:",
		"  kafseek search 'orders.*' order-88412 --brokers "+embedded.Addrs()[0])
}

// listen refuses an address that other machines can reach, unless --auth shows that it was meant.
func (f *serverFlags) listen() (net.Listener, error) {
	auth := strings.ToLower(strings.TrimSpace(f.Auth))
	if auth != "" && auth != "none" {
		return nil, fmt.Errorf("--auth %s is not supported; the only mode is none", auth)
	}
	text := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(f.Listen), "http://"), "/")
	if text != "" && strings.Trim(text, "0123456789") == "" {
		text = "127.0.0.1:" + text
	}
	addr, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, fmt.Errorf("--listen %q is not an address; write it as 127.0.0.1:8080", f.Listen)
	}
	if !addr.IP.IsLoopback() && auth == "" {
		return nil, fmt.Errorf("--listen %s lets other machines read every topic; add --auth none if that is what you want", text)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; choose another port with --listen", text)
	}
	return listener, err
}

func (f *serverFlags) serve(in *invocation, listener net.Listener, t *target, examples []wire.Example, hints ...string) error {
	limits := scan.Limits{
		Ceilings: caps(f.MaxLimit, f.MaxScan, f.MaxBytes, f.MaxTime), Searches: int(f.MaxSearches), Tails: int(f.MaxTails), Rate: int64(f.MaxRate),
	}
	s, err := server.New(server.Config{
		Cluster: t.cluster, Scanner: scan.New(t.cluster, limits).DecodeWith(t.decoders), Label: t.label,
		Pipelines: t.settings.Pipelines, LogURL: t.settings.LogURL, Site: web.Site(), Version: in.Version, Examples: examples,
		BasePath: f.BasePath, AllowOrigins: f.AllowOrigin, AllowHosts: f.AllowHost,
	})
	if err != nil {
		return err
	}
	in.out.line("Kafseek is at ", in.out.paint(bold, s.URL(listener)))
	for _, hint := range hints {
		in.out.line(hint)
	}
	if err := in.out.flush(); err != nil {
		return err
	}
	return s.Serve(in.ctx, listener)
}
