package egress

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"
)

const dialTimeout = 10 * time.Second

// Proxy serves CONNECT and plain HTTP on the connections that it is handed. It listens on no port of its own.
type Proxy struct {
	hosts   Hosts
	refused func(target, missing string)
	resolve resolver
	forward *httputil.ReverseProxy
	queue   queue
	stop    func()
}

// NewProxy starts a proxy. It calls refused with each target that it turns down, and the entry that would allow it.
func NewProxy(hosts Hosts, refused func(target, missing string)) *Proxy {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Proxy{hosts: hosts, refused: refused, resolve: net.DefaultResolver.LookupNetIP}
	p.queue = queue{conns: make(chan net.Conn), done: ctx.Done()}
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{DialContext: p.dial, DisableCompression: true, IdleConnTimeout: time.Minute}
	p.forward = &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     transport,
		FlushInterval: -1, // models stream their answers
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { answer(w, err) },
		ErrorLog:      quiet,
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(p.handle),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          quiet,
	}
	p.stop = func() {
		cancel()
		_ = server.Close()
		transport.CloseIdleConnections()
	}
	go func() { _ = server.Serve(p.queue) }()
	return p
}

// Serve takes over a client's connection.
func (p *Proxy) Serve(conn net.Conn) {
	select {
	case p.queue.conns <- conn:
	case <-p.queue.done:
		_ = conn.Close()
	}
}

// Close ends every connection.
func (p *Proxy) Close() { p.stop() }

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Scheme == "http":
		// Otherwise the request's body is cut off once the answer begins.
		_ = http.NewResponseController(w).EnableFullDuplex()
		p.forward.ServeHTTP(w, r)
	default:
		http.Error(w, "genesisguard: this is a proxy: send CONNECT, or a full http:// URL", http.StatusBadRequest)
	}
}

// dial connects to an address that was checked, so a name cannot change its meaning in between.
func (p *Proxy) dial(ctx context.Context, _, target string) (net.Conn, error) {
	addresses, err := p.hosts.check(ctx, target, p.resolve)
	if refused, ok := errors.AsType[*refusal](err); ok {
		p.refused(refused.target, refused.missing)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	for _, address := range addresses {
		var conn net.Conn
		if conn, err = dialer.DialContext(ctx, "tcp", address.String()); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	// The server cancels the request when the client stops writing, which in a tunnel is no reason to give up.
	far, err := p.dial(context.WithoutCancel(r.Context()), "tcp", r.URL.Host)
	if err != nil {
		answer(w, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	var both sync.WaitGroup
	both.Go(func() { relay(far, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), near)) })
	both.Go(func() { relay(near, far) })
	ended := make(chan struct{})
	go func() { both.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-p.queue.done:
	}
}

func relay(to net.Conn, from io.Reader) {
	_, err := io.Copy(to, from)
	if half, ok := to.(*net.TCPConn); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	_ = to.Close()
}

func answer(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if _, ok := errors.AsType[*refusal](err); ok {
		status = http.StatusForbidden
	}
	http.Error(w, "genesisguard: "+err.Error(), status)
}

// queue is a net.Listener that yields the connections given to Serve.
type queue struct {
	conns chan net.Conn
	done  <-chan struct{}
}

func (q queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.done:
		return nil, net.ErrClosed
	}
}

func (queue) Close() error   { return nil }
func (queue) Addr() net.Addr { return &net.TCPAddr{} }
