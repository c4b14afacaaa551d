package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"

	"kafseek/proxy/config"
	"kafseek/proxy/demo"
	"kafseek/proxy/server"
	"kafseek/shared/wire"
	"kafseek/web"
)

type serveCommand struct {
	clusterFlags `embed:""`
	serverFlags  `embed:""`
}

func (c *serveCommand) Run(in *invocation) error {
	file, err := c.load()
	if err != nil {
		return err
	}
	cfg, listener, err := c.prepare(in, file)
	if err != nil {
		return err
	}
	defer listener.Close()
	targets, err := c.openAll(file)
	if err != nil {
		return err
	}
	for _, t := range targets {
		defer t.close()
		cfg.Clusters = append(cfg.Clusters, t.served())
	}
	return serve(in, cfg, listener)
}

type demoCommand struct {
	serverFlags `embed:""`
}

func (c *demoCommand) Run(in *invocation) error {
	cfg, listener, err := c.prepare(in, new(config.File))
	if err != nil {
		return err
	}
	defer listener.Close()
	embedded, err := demo.Start(in.ctx)
	if err != nil {
		return err
	}
	defer embedded.Close()
	settings := config.Cluster{Pipelines: map[string][]wire.Stage{demo.Pipeline: demo.Stages()}}
	settings.Decoding.Registry.URL = embedded.Registry()
	t, err := newTarget(settings, embedded.Addrs())
	if err != nil {
		return err
	}
	defer t.close()
	cluster := t.served()
	cluster.Label, cluster.Examples = "demo", embedded.Examples
	if cfg.Clusters = []server.Cluster{cluster}; c.Auth == "" {
		cfg.Audit = nil // it would scroll the address out of a newcomer's terminal
	}
	return serve(in, cfg, listener,
		"Or from another terminal:",
		"  kafseek search 'orders.*' order-88412 --schema-registry "+embedded.Registry()+" --brokers "+embedded.Addrs()[0])
}

// listen refuses an address that other machines can reach, unless --auth shows that it was meant.
func (f *serverFlags) listen() (net.Listener, error) {
	text := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(f.Listen), "https://"), "http://"), "/")
	if text != "" && strings.Trim(text, "0123456789") == "" {
		text = "127.0.0.1:" + text
	}
	addr, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, fmt.Errorf("--listen %q is not an address; write it as 127.0.0.1:8080", f.Listen)
	}
	if !addr.IP.IsLoopback() && f.Auth == "" {
		return nil, fmt.Errorf("--listen %s lets other machines read every topic; add --auth token, header or oidc, or --auth none if that is what you want", text)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; choose another port with --listen", text)
	}
	return listener, err
}

// prepare checks the settings and takes the port, before anything slow starts.
func (f *serverFlags) prepare(in *invocation, file *config.File) (cfg server.Config, listener net.Listener, err error) {
	if err = f.complete(file); err != nil {
		return cfg, nil, err
	}
	cfg = server.Config{
		Site: web.Site(), Version: in.Version, Audit: slog.New(slog.NewJSONHandler(in.Stderr, nil)),
		BasePath: f.BasePath, AllowOrigins: f.AllowOrigin, AllowHosts: f.AllowHost, CertFile: f.TLSCert, KeyFile: f.TLSKey,
		Limits: f.limits(), PageHits: int(f.PageSize),
	}
	if cfg.Gate, err = f.gate(file, cfg.Audit); err == nil {
		listener, err = f.listen()
	}
	return cfg, listener, err
}

func (t *target) served() server.Cluster {
	return server.Cluster{
		Name: t.settings.Name, Label: t.label, Kafka: t.cluster, Decoders: t.decoders,
		Rules: t.settings.Rules, Masks: t.settings.Masks, Pipelines: t.settings.Pipelines, LogURL: t.settings.LogURL,
	}
}

func serve(in *invocation, cfg server.Config, listener net.Listener, hints ...string) error {
	s, err := server.New(cfg)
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
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(cfg.Limits.Memory))
	}
	var probes sync.WaitGroup
	defer probes.Wait()
	ctx, cancel := context.WithCancel(in.ctx)
	defer cancel()
	for _, c := range cfg.Clusters {
		probes.Go(func() { awaitKafka(ctx, cmp.Or(cfg.Audit, slog.Default()), c) })
	}
	return s.Serve(ctx, listener)
}
