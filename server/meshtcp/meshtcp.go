// Package meshtcp serves Genesis Mesh's JSON protocol: one request and one reply to a TCP connection.
package meshtcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
	"github.com/genesisguard/genesisguard/server/connlimit"
	"github.com/genesisguard/genesisguard/server/guard"
)

const (
	maxConnections = 1024
	ioTimeout      = 10 * time.Second
	lingerTime     = time.Second
	acceptPause    = 20 * time.Millisecond
	unknown        = "unknown"
)

// Listen refuses any address but loopback: the protocol has no encryption and shows no peer.
func Listen(host string, port int) (net.Listener, error) {
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("the JSON protocol is served on loopback only, and %s is not; use 127.0.0.1", policy.Show(host))
	}
	// Keep-alive is of no use for one exchange, and costs system calls on each.
	listener, err := (&net.ListenConfig{KeepAlive: -1}).Listen(context.Background(), "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port, or 0 for any that is free", err)
	}
	return listener, nil
}

// Serve returns when the listener is closed and every request that it had read is answered.
func Serve(listener net.Listener, g *guard.Guard) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	closed, stop := context.WithCancel(context.Background())
	defer stop()
	limit, large := connlimit.New(maxConnections), make(largeRequests, maxLargeRequests)
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, for now
			time.Sleep(acceptPause)
			continue
		}
		conn := limit.Admit(raw)
		handlers.Go(func() {
			if conn == nil {
				defer raw.Close()
				turnAway(raw, g, policy.Refuse(policy.GuardBusy, "the guard has as many connections as it takes; try again shortly"))
				return
			}
			defer conn.Close()
			handle(closed, conn, large, g)
		})
	}
}

func handle(closed context.Context, conn *connlimit.Conn, large largeRequests, g *guard.Guard) {
	_ = conn.SetReadDeadline(time.Now().Add(ioTimeout))
	stop := context.AfterFunc(closed, func() { _ = conn.SetReadDeadline(time.Now()) })
	request, refusal := large.read(conn)
	stop()
	if refusal != nil {
		turnAway(conn.Conn, g, refusal)
		return
	}
	defer conn.Busy()()
	// The command outlasts its client, whose own time-out may be short: the same request gets the result later.
	result := g.ExecuteSigned(context.Background(), request, policy.Peer{Transport: policy.TransportTCP})
	reply(conn, result, request.ID, request.Agent)
}

// turnAway answers a request that may still be arriving. Closing on unread input would reset the
// connection, and the reply with it.
func turnAway(conn net.Conn, g *guard.Guard, refusal *policy.Refusal) {
	reply(conn, g.Unreadable(refusal), unknown, unknown)
	_ = conn.(*net.TCPConn).CloseWrite()
	_ = conn.SetReadDeadline(time.Now().Add(lingerTime))
	_, _ = io.Copy(io.Discard, conn)
}

func reply(conn net.Conn, result *guard.Result, requestID, agent string) {
	_ = conn.SetWriteDeadline(time.Now().Add(ioTimeout))
	if result.Status == guard.Ran {
		_, _ = conn.Write(result.Receipt.JSON())
		return
	}
	rejection := signed.Rejection{
		ID: signed.NewID(), RequestID: requestID, Agent: agent, RejectedAt: signed.At(time.Now()), Reason: result.Reason, Detail: &result.Detail,
	}
	_, _ = conn.Write(rejection.JSON())
}
