package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/activation"
	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/genesisguard/genesisguard/server"
	"github.com/genesisguard/genesisguard/server/config"
)

func startCommand() *cobra.Command {
	var flags guardFlags
	var options server.Options
	var level string
	var drain time.Duration
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Run the guard",
		Long: `Run the guard in the foreground. SIGHUP reloads its configuration. SIGTERM or Ctrl-C lets the
commands under way finish and then stops; a second one ends them.`,
		Example: `  genesisguard start --config demo/guard.yaml

  genesisguard start --guard-sovereign guard-1 --signing-key keys/guard.key --port 8700 \
    --agent-key agent-a=keys/agent.pub --operator-key operator-a=keys/operator.pub \
    --token-issuer-key operator-a=keys/operator.pub --decision decision.json \
    --command-allowlist 'python --version'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := flags.source(cmd)
			if err != nil {
				return err
			}
			if options.Log, err = newLogger(level); err != nil {
				return usagef("--log-level: %w", err)
			}
			if options.Listener, err = activatedSocket(); err != nil {
				return err
			}
			options.Version = version()
			return serve(source, options, drain)
		},
	}
	flags.add(cmd)
	cmd.Flags().DurationVar(&drain, "drain-timeout", 30*time.Second, "how long commands may run on after SIGTERM")
	cmd.Flags().BoolVar(&options.ResetClock, "reset-clock", false, "forget the latest time seen, after a clock that ran far ahead has been put right")
	cmd.Flags().StringVar(&level, "log-level", "info", "debug (which logs each call), info, warn or error")
	return cmd
}

func serve(source config.Source, options server.Options, drain time.Duration) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a log reader that goes away must not end the guard
	tuneForServing()
	s, err := server.Start(source, options)
	if err != nil && strings.HasPrefix(err.Error(), "--command-allowlist") {
		fmt.Fprintln(os.Stderr, "[FAIL]", safeLines(err.Error()))
		return exitWith(exitFailure)
	}
	if err != nil {
		return err
	}
	announce(s, source, options.Log)
	for <-signals == syscall.SIGHUP {
		notifySystemd(daemon.SdNotifyReloading + "\n" + daemon.SdNotifyMonotonicUsec())
		if err := s.Reload(""); err != nil {
			options.Log.Error("the reload failed, and the old policy stays in force", zap.Error(err))
		} else {
			options.Log.Info("reloaded")
			warn(s.Warnings()...)
		}
		notifySystemd(daemon.SdNotifyReady)
	}
	notifySystemd(daemon.SdNotifyStopping)
	ctx, cancel := context.WithTimeout(context.Background(), drain)
	defer cancel()
	ctx, release := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer release()
	if err := s.Stop(ctx); err != nil {
		return err
	}
	fmt.Println("\n[OK] GenesisGuard stopped.")
	return nil
}

func announce(s *server.Server, source config.Source, log *zap.Logger) {
	if flags := source.Flags; source.File == "" {
		for _, group := range []struct {
			flag  string
			given int
		}{{"--agent-key", len(flags.AgentKeys)}, {"--operator-key", len(flags.OperatorKeys)}, {"--token-issuer-key", len(flags.TokenIssuerKeys)}} {
			if group.given == 0 {
				warn("no " + group.flag + ": the guard will reject every request")
			}
		}
		if len(flags.Decisions) == 0 && flags.DecisionDir == "" {
			warn("no --decision or --decision-dir: the guard will reject every request")
			fmt.Fprintln(os.Stderr, "       on its port. On its socket, a request carries its own decision.")
		}
	}
	warn(s.Warnings()...)
	socket, mesh, metrics := s.Addresses()
	if mesh != "" {
		log.Info("serving gRPC", zap.String("socket", socket))
	}
	if metrics != "" {
		log.Info("serving metrics", zap.String("url", "http://"+metrics+"/metrics"))
	}
	fmt.Printf("[OK] GenesisGuard listening on %s\n     Press Ctrl-C to stop.\n", cmp.Or(mesh, socket))
	notifySystemd(daemon.SdNotifyReady)
}

func newLogger(name string) (*zap.Logger, error) {
	level, err := zapcore.ParseLevel(name)
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level)), err
}

// activatedSocket returns the socket that systemd opened for the guard, or nil.
func activatedSocket() (net.Listener, error) {
	listeners, err := activation.Listeners()
	if err != nil || len(listeners) == 0 {
		return nil, err
	}
	if _, isUnix := listeners[0].(*net.UnixListener); !isUnix || len(listeners) > 1 {
		return nil, errors.New("socket activation must pass exactly one Unix stream socket; give the socket unit one ListenStream=PATH")
	}
	return listeners[0], nil
}

// notifySystemd does nothing outside systemd.
func notifySystemd(state string) { _, _ = daemon.SdNotify(false, state) }
