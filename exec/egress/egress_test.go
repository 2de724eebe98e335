package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func parse(t *testing.T, entries ...string) Hosts {
	t.Helper()
	hosts, err := ParseHosts(entries)
	if err != nil {
		t.Fatal(err)
	}
	return hosts
}

func resolveTo(addresses string) resolver {
	return func(context.Context, string, string) (all []netip.Addr, _ error) {
		for address := range strings.FieldsSeq(addresses) {
			all = append(all, netip.MustParseAddr(address))
		}
		return all, nil
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", "https://a.test", "a.test/x", "a.test:", "a.test:0", "a.test:65536", "a b", "a..test", "10.0.0.0/8", "127.1", "u@a.test", "fe80::1%eth0"} {
		if _, err := ParseHosts([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestCheck(t *testing.T) {
	hosts := parse(t, "API.test", "git.test:22", "*.cdn.test", "10.1.1.1:443", "localhost:8080", "[2001:db8::1]")
	const public = "203.0.113.5"
	for _, c := range []struct{ target, resolves, want string }{
		{"api.test:443", public, "[203.0.113.5:443]"},
		{"Api.Test.:80", public, "[203.0.113.5:80]"},
		{"git.test:22", public, "[203.0.113.5:22]"},
		{"a.b.cdn.test:443", public, "[203.0.113.5:443]"},
		{"api.test:443", "127.0.0.1 " + public, "[203.0.113.5:443]"},
		{"api.test:443", "10.1.1.1", "[10.1.1.1:443]"},
		{"api.test:80", "10.1.1.1", "needs 10.1.1.1:80"},
		{"127.0.0.1:8080", "", "[127.0.0.1:8080]"},
		{"[::ffff:127.0.0.1]:8080", "", "[127.0.0.1:8080]"},
		{"localhost:8080", "", "[127.0.0.1:8080 [::1]:8080]"},
		{"[2001:db8::1]:443", "", "[[2001:db8::1]:443]"},
		{"api.test:8443", "", "needs api.test:8443"},
		{"git.test:443", "", "needs git.test:443"},
		{"cdn.test:443", "", "needs cdn.test:443"},
		{"evilcdn.test:443", "", "needs evilcdn.test:443"},
		{"x.api.test:443", "", "needs x.api.test:443"},
		{public + ":443", "", "needs 203.0.113.5:443"},
	} {
		resolve := resolveTo(c.resolves)
		if c.resolves == "" {
			resolve = nil // it must not be looked up
		}
		addresses, err := hosts.check(t.Context(), c.target, resolve)
		got := fmt.Sprint(addresses)
		if refused, ok := errors.AsType[*refusal](err); ok {
			got = "needs " + refused.missing
		}
		if got != c.want {
			t.Errorf("%s at %q: %s (%v), want %s", c.target, c.resolves, got, err, c.want)
		}
	}
}

func TestANameMayNotLeadInward(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.9 100.64.0.1 224.0.0.1
		255.255.255.255 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::1`) {
		if _, err := parse(t, "api.test").check(t.Context(), "api.test:443", resolveTo(address)); err == nil {
			t.Errorf("%s was allowed", address)
		}
		if _, err := parse(t, "api.test", address).check(t.Context(), "api.test:443", resolveTo(address)); err != nil {
			t.Errorf("%s was refused though named: %v", address, err)
		}
	}
}

func FuzzHosts(f *testing.F) {
	f.Add("*.a.test:443", "b.a.test:443")
	f.Add("[::1]", "localhost:80")
	f.Fuzz(func(t *testing.T, entry, target string) {
		hosts, _ := ParseHosts([]string{entry})
		addresses, _ := hosts.check(t.Context(), target, resolveTo("192.168.0.1"))
		for _, address := range addresses {
			if !hosts.Names(address) {
				t.Errorf("%q lets %q reach %v", entry, target, address)
			}
		}
	})
}

// start returns the address of a proxy at which api.test is the server.
func start(t *testing.T, server net.Listener) (proxy, target string, refusals *atomic.Int32) {
	_, port, _ := net.SplitHostPort(server.Addr().String())
	refusals = new(atomic.Int32)
	p := NewProxy(parse(t, "api.test:"+port, server.Addr().String()), func(string, string) { refusals.Add(1) })
	p.resolve = resolveTo("127.0.0.1")
	front := listen(t)
	t.Cleanup(p.Close)
	go func() {
		for conn, err := front.Accept(); err == nil; conn, err = front.Accept() {
			p.Serve(conn)
		}
	}()
	return front.Addr().String(), "api.test:" + port, refusals
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestPlainHTTPStreamsAndChecksEachRequest(t *testing.T) {
	read := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Host, r.URL, string(body))
		w.(http.Flusher).Flush()
		<-read
	}))
	defer server.Close()
	proxy, target, refusals := start(t, server.Listener)
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})}}
	post := func(host string) (int, string) {
		response, err := client.Post("http://"+host+"/v1?a=1;b", "text/plain", strings.NewReader("hello"))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		line, _ := bufio.NewReader(response.Body).ReadString('\n')
		return response.StatusCode, line
	}
	if _, line := post(target); line != target+" /v1?a=1;b hello\n" {
		t.Errorf("got %q", line)
	}
	close(read)
	if status, line := post("other.test"); status != http.StatusForbidden || refusals.Load() != 1 || !strings.Contains(line, "other.test:80") {
		t.Errorf("status %d, %d refusals: %s", status, refusals.Load(), line)
	}
}

func TestATunnelCarriesEarlyBytesAndAHalfClose(t *testing.T) {
	server := listen(t)
	go func() {
		if conn, err := server.Accept(); err == nil {
			all, _ := io.ReadAll(conn)
			fmt.Fprintf(conn, "got %s", all)
			_ = conn.Close()
		}
	}()
	proxy, target, _ := start(t, server)
	conn, err := net.Dial("tcp", proxy)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: other.test\r\n\r\nearly", target)
	_ = conn.(*net.TCPConn).CloseWrite()
	if all, _ := io.ReadAll(conn); !strings.HasSuffix(string(all), "established\r\n\r\ngot early") {
		t.Errorf("got %q", all)
	}
}
