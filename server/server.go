// Package server runs a guard as a daemon: its Unix socket with the three services, and where they are
// configured the JSON protocol and metrics. Call Start, and later Stop.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"

	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/config"
	"github.com/genesisguard/genesisguard/server/guard"
	"github.com/genesisguard/genesisguard/server/meshtcp"
	"github.com/genesisguard/genesisguard/server/metrics"
)

// replyGrace is how long the last replies have to leave, once every command has ended.
const replyGrace = time.Second

// Options are the daemon's own settings.
type Options struct {
	guard.Options
	Version  string
	Listener net.Listener // a Unix socket that is open already, to serve instead of the configured one
}

// Server is a running daemon.
type Server struct {
	options Options
	source  config.Source
	guard   *guard.Guard

	configMu sync.Mutex
	config   *config.Config

	tokens    parsed[signed.Token]
	decisions parsed[signed.Decision]

	socket, mesh, scrape net.Listener
	grpc                 *grpc.Server
	health               *health.Server
	metrics              *http.Server

	stopping   context.Context
	beginStop  context.CancelFunc
	background sync.WaitGroup
}

// Start loads the configuration, opens the guard, and serves it.
func Start(source config.Source, options Options) (*Server, error) {
	if err := hideMemory(); err != nil {
		return nil, err
	}
	c, err := source.Load()
	if err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, zap.NewNop())
	s := &Server{options: options, source: source, config: c, socket: options.Listener}
	var figures *metrics.Metrics
	if c.MetricsListen != "" {
		figures = metrics.New()
		options.Answered, options.Committed = figures.Answered, figures.Committed
	}
	if s.guard, err = guard.Open(c.Config, options.Options); err != nil {
		return nil, err
	}
	if err := s.listen(c); err != nil {
		s.closeListeners()
		return nil, errors.Join(err, s.guard.Close())
	}
	s.stopping, s.beginStop = context.WithCancel(context.Background())
	s.grpc, s.health = s.newGRPC()
	s.background.Go(func() { _ = s.grpc.Serve(newPeerListener(s.socket, s.guard)) })
	s.background.Go(s.watchKeys)
	if s.mesh != nil {
		s.background.Go(func() { meshtcp.Serve(s.mesh, s.guard) })
	}
	if figures != nil {
		s.metrics = figures.Server(s.guard)
		s.background.Go(func() { _ = s.metrics.Serve(s.scrape) })
	}
	return s, nil
}

func (s *Server) listen(c *config.Config) (err error) {
	if s.socket == nil {
		if s.socket, err = s.listenUnix(c); err != nil {
			return err
		}
	}
	if c.Port != nil {
		if s.mesh, err = meshtcp.Listen(c.Host, *c.Port); err != nil {
			return err
		}
	}
	if c.MetricsListen != "" {
		if s.scrape, err = net.Listen("tcp", c.MetricsListen); err != nil {
			return fmt.Errorf("metrics_listen: %w; give a free HOST:PORT, such as 127.0.0.1:9464", err)
		}
	}
	return nil
}

func (s *Server) closeListeners() {
	for _, listener := range []net.Listener{s.socket, s.mesh, s.scrape} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

// Addresses returns where the daemon listens. The last two are empty where they are off.
func (s *Server) Addresses() (socket, mesh, metrics string) {
	address := func(listener net.Listener) string {
		if listener == nil {
			return ""
		}
		return listener.Addr().String()
	}
	return address(s.socket), address(s.mesh), address(s.scrape)
}

// Warnings returns what is in force but deserves a look.
func (s *Server) Warnings() []string { return s.guard.Warnings() }

// Stop admits nothing more and waits for the commands under way, which it ends when ctx does. Admins are
// served until then, so a freeze still works.
func (s *Server) Stop(ctx context.Context) error {
	s.health.Shutdown()
	s.beginStop()
	s.guard.Drain(ctx)
	impatient := time.AfterFunc(replyGrace, s.grpc.Stop)
	s.grpc.GracefulStop()
	impatient.Stop()
	s.closeListeners()
	if s.metrics != nil {
		_ = s.metrics.Close()
	}
	s.background.Wait()
	return s.guard.Close()
}

// untilStop ends a wait that has no command behind it when the daemon begins to stop.
func (s *Server) untilStop(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(s.stopping, func() { cancel(errStopping) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}
