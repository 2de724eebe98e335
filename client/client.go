// Package client runs commands through a guard. Call Dial, and then Client.Run.
//
// It signs each call, verifies the evidence that comes back, returns a refusal as *RefusedError and a
// hold as *HeldError, and asks again for a reply that was lost. No command ever runs twice.
package client

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const (
	maxReplyBytes = 64 << 20
	flowWindow    = 1 << 20
)

// Config says which guard to call, and as whom. The zero value takes both from the environment.
type Config struct {
	// Socket is the guard's. It defaults to DefaultSocket.
	Socket string
	// Identity defaults to the directory that GENESISGUARD_IDENTITY names.
	Identity Identity
	// GuardKeys are the only keys whose evidence is accepted. Without them, the guard is asked for its keys.
	GuardKeys []ed25519.PublicKey
	// Patience is how long a call that has lost its guard waits for it to come back. It defaults to 5 s.
	Patience time.Duration
}

// Client calls one guard as one agent. It is safe for concurrent use.
type Client struct {
	config   Config
	conn     *grpc.ClientConn
	mediate  pb.MediateServiceClient
	keys     atomic.Pointer[[]ed25519.PublicKey] // as the guard last gave them
	fetching sync.Mutex
}

// Dial reads the identity and returns a client, which connects when it is first used.
func Dial(config Config) (*Client, error) {
	if config.Identity == nil {
		dir := os.Getenv("GENESISGUARD_IDENTITY")
		if dir == "" {
			return nil, errors.New("no identity: set GENESISGUARD_IDENTITY to the directory that holds agent.key, token.json and decision.json")
		}
		config.Identity = IdentityDir(dir)
	}
	if _, err := config.Identity(); err != nil {
		return nil, err
	}
	var err error
	if config.Socket, err = filepath.Abs(cmp.Or(config.Socket, DefaultSocket())); err != nil {
		return nil, err
	}
	config.Patience = cmp.Or(config.Patience, 5*time.Second)
	conn, err := Connect(config.Socket)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, conn: conn, mediate: pb.NewMediateServiceClient(conn)}, nil
}

// Close ends the client's calls. The guard ends their commands.
func (c *Client) Close() error { return c.conn.Close() }

// Connect returns a plain connection to a guard's socket, for the generated stubs.
func Connect(socket string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///localhost", append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx, socket) }),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 250 * time.Millisecond},
			MinConnectTimeout: 10 * time.Second,
		}),
		grpc.WithStaticStreamWindowSize(flowWindow), grpc.WithStaticConnWindowSize(4 * flowWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)),
	}, options...)...)
}

func dial(ctx context.Context, socket string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, "unix", socket)
}

// DefaultSocket is GENESISGUARD_SOCKET, or else genesisguard/guard.sock under XDG_RUNTIME_DIR,
// XDG_STATE_HOME or ~/.local/state, or with no home under /run.
func DefaultSocket() string {
	if socket := os.Getenv("GENESISGUARD_SOCKET"); socket != "" {
		return socket
	}
	fallback := "/run"
	if home, err := os.UserHomeDir(); err == nil {
		fallback = filepath.Join(home, ".local/state")
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("XDG_STATE_HOME"), fallback), "genesisguard/guard.sock")
}
