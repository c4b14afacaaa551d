// Package server is the proxy's HTTP front: the websocket, the site and the
// health checks.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"kafseek/proxy/broker"
	"kafseek/proxy/inventory"
	"kafseek/proxy/lag"
	"kafseek/proxy/plan"
	"kafseek/proxy/scan"
	"kafseek/shared/wire"
)

// Config is what a Server serves, and to whom.
type Config struct {
	Cluster  *broker.Cluster
	Scanner  *scan.Scanner
	Site     fs.FS
	Version  string
	Label    string // names the cluster to people
	Examples []wire.Example

	Pipelines map[string][]wire.Stage // that a trace can name
	LogURL    string                  // the template of a link to a consumer's logs

	BasePath     string   // such as /tools/kafka
	AllowOrigins []string // pages on other origins that may open a socket
	AllowHosts   []string // names that the proxy may be reached by, besides those origins'
}

// Server serves one cluster.
type Server struct {
	cfg       Config
	base      string // "" or "/path"
	guard     guard
	monitor   *lag.Monitor
	inventory *inventory.Inventory
	planner   *plan.Planner
	sockets   chan struct{} // one entry for each that is open
	sessions  sync.WaitGroup
}

// maxSockets bounds the clients of one replica.
const maxSockets = 1024

var basePathPattern = regexp.MustCompile(`^(/[\w.~-]+)*$`)

// New checks the config and returns a Server.
func New(cfg Config) (*Server, error) {
	s := &Server{cfg: cfg, monitor: lag.New(cfg.Cluster), sockets: make(chan struct{}, maxSockets)}
	aside := broker.NewAside(cfg.Cluster)
	s.inventory, s.planner = inventory.New(aside, cfg.Scanner, s.monitor), plan.New(aside, cfg.Scanner, s.monitor)
	s.base = strings.TrimSuffix(path.Clean("/"+strings.TrimSpace(cfg.BasePath)), "/")
	if !basePathPattern.MatchString(s.base) {
		return nil, fmt.Errorf("%q is not a base path; write it as /tools/kafka", cfg.BasePath)
	}
	var err error
	s.guard, err = newGuard(cfg.AllowOrigins, cfg.AllowHosts)
	return s, err
}

// URL is the address of the site when it is served on listener.
func (s *Server) URL(listener net.Listener) string {
	addr := listener.Addr().String()
	if tcp, ok := listener.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		addr = fmt.Sprintf("localhost:%d", tcp.Port)
	}
	return "http://" + addr + s.base + "/"
}

// Serve answers on listener until ctx ends. Searches under way then end with
// their summaries, so that their clients can go on elsewhere.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	tcp, ok := listener.Addr().(*net.TCPAddr)
	s.guard.anyAddress = ok && !tcp.IP.IsLoopback()
	web := &http.Server{
		Handler:           s.routes(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
	}
	defer context.AfterFunc(ctx, func() { web.Close() })()
	err := web.Serve(listener)
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	s.sessions.Wait()
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(s.base+"/ws", s.guard.host(http.HandlerFunc(s.socket)))
	mux.Handle(s.base+"/", s.guard.host(http.StripPrefix(s.base, site(s.cfg.Site))))
	// Probes come by whatever address is at hand, and learn nothing of the records.
	for prefix := range map[string]bool{"": true, s.base: true} {
		mux.HandleFunc("GET "+prefix+"/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
		mux.HandleFunc("GET "+prefix+"/readyz", s.ready)
	}
	return mux
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if _, err := s.cfg.Cluster.Topics(ctx); err != nil {
		http.Error(w, "Kafka does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
