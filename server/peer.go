package server

import (
	"context"
	"errors"
	"net"
	"sync/atomic"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/connlimit"
	"github.com/genesisguard/genesisguard/server/guard"
)

const maxConnections = 4096

// peerConn is a connection and who made it. It is also that connection's credentials.AuthInfo.
type peerConn struct {
	*connlimit.Conn
	peer policy.Peer
	lost atomic.Bool
}

func (*peerConn) AuthType() string { return "peer credentials" }

func (c *peerConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if err != nil {
		c.lost.Store(true)
	}
	return n, err
}

func connOf(ctx context.Context) *peerConn {
	p, _ := peer.FromContext(ctx)
	return p.AuthInfo.(*peerConn)
}

// peerListener identifies each peer once, in the order of arrival, which Guard.Recognize relies on.
type peerListener struct {
	net.Listener
	guard *guard.Guard
	limit *connlimit.Limit
}

func newPeerListener(listener net.Listener, g *guard.Guard) *peerListener {
	return &peerListener{Listener: listener, guard: g, limit: connlimit.New(maxConnections)}
}

func (l *peerListener) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if caller, err := l.identify(raw); err == nil {
			if conn := l.limit.Admit(raw); conn != nil {
				return &peerConn{Conn: conn, peer: caller}, nil
			}
		}
		_ = raw.Close()
	}
}

func (l *peerListener) identify(conn net.Conn) (policy.Peer, error) {
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		return policy.Peer{}, errors.New("only a Unix socket shows its peer")
	}
	caller, err := readPeer(unixConn)
	if err != nil {
		return caller, err
	}
	return l.guard.Recognize(caller)
}

// peerCredentials hands what peerListener found to each call.
type peerCredentials struct {
	credentials.TransportCredentials
}

func newPeerCredentials() peerCredentials { return peerCredentials{insecure.NewCredentials()} }

func (peerCredentials) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return conn, conn.(*peerConn), nil
}

// callerContext tells a connection that broke from a call that was cancelled, which gRPC does not.
func callerContext(call context.Context) (ctx context.Context, release func() bool) {
	ctx, cancel := context.WithCancelCause(context.Background())
	return ctx, context.AfterFunc(call, func() {
		if connOf(call).lost.Load() {
			cancel(guard.ErrCallerLost)
		}
		cancel(nil)
	})
}
