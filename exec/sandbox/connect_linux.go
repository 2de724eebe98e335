package sandbox

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/egress"
	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

// proxyAddress is where a sandbox finds its proxy. Nothing listens there: the supervisor diverts the connection.
const proxyAddress = "127.71.71.71:3128"

// maxConnecting bounds the threads that a sandbox can tie up in connections that hang.
const maxConnecting = 128

// connect makes an allowed connection on the caller's socket, from our own copy of the address.
func (s *supervisor) connect(c *notify.Call) {
	raw, err := c.Bytes(1, min(max(c.Int(2), 0), unix.SizeofSockaddrUnix))
	if err != nil || len(raw) < 2 {
		c.Return(unix.EINVAL)
		return
	}
	family := int(binary.NativeEndian.Uint16(raw))
	var dial func(socket int) error
	if family == unix.AF_UNIX {
		dial, err = s.routeUnix(c, string(raw[2:]))
	} else {
		dial, err = s.routeTCP(family, raw)
	}
	if err != nil {
		c.Return(err)
		return
	}
	socket, err := c.Socket(c.Int(0), family)
	if err != nil {
		c.Return(err)
		return
	}
	if s.slots == nil {
		s.slots = make(chan struct{}, maxConnecting)
	}
	s.slots <- struct{}{}
	go func() {
		err := dial(socket)
		closeFD(socket)
		c.Return(err)
		<-s.slots
	}()
}

func (s *supervisor) routeUnix(c *notify.Call, name string) (func(int) error, error) {
	if abstract, ok := strings.CutPrefix(name, "\x00"); ok {
		s.violations.add("connect", "@"+strings.TrimRight(abstract, "\x00"), s.unixHint())
		return nil, unix.EACCES
	}
	name, _, _ = strings.Cut(name, "\x00")
	if s.agent != nil && name != "" && name == s.agent.GuardSocket {
		return s.dialGuard, nil
	}
	fd, err := c.Open(unix.AT_FDCWD, name, 0)
	if errors.Is(err, unix.ENOENT) || askedByLibc(name) {
		err = unix.ENOENT
	} else {
		var guard unix.Stat_t
		if err == nil && s.agent != nil && unix.Stat(s.agent.GuardSocket, &guard) == nil && identify(fd) == idOf(guard) {
			closeFD(fd)
			return s.dialGuard, nil
		}
		s.violations.add("connect", name, s.unixHint())
		err = unix.EACCES
	}
	if fd >= 0 {
		closeFD(fd)
	}
	return nil, err
}

// askedByLibc knows the services that the C library tries on its own, and does without.
func askedByLibc(path string) bool {
	services := []string{"/run/nscd/", "/run/nslcd/", "/run/systemd/userdb/", "/run/systemd/resolve/", "/lib/sss/pipes/"}
	return slices.ContainsFunc(services, func(dir string) bool { return strings.HasPrefix(strings.TrimPrefix(path, "/var"), dir) })
}

func (s *supervisor) dialGuard(socket int) error {
	if before := s.agent.BeforeGuardConnect; before != nil && before() != nil {
		return unix.ECONNREFUSED
	}
	return unix.Connect(socket, &unix.SockaddrUnix{Name: s.agent.GuardSocket})
}

func (s *supervisor) routeTCP(family int, raw []byte) (func(int) error, error) {
	var host netip.Addr
	switch {
	case family == unix.AF_INET && len(raw) >= 8:
		host = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= 24:
		host = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return nil, unix.EAFNOSUPPORT
	}
	target := netip.AddrPortFrom(host, binary.BigEndian.Uint16(raw[2:]))
	switch {
	case s.proxied && target.String() == proxyAddress:
		if s.proxy == nil {
			s.proxy = egress.NewProxy(s.hosts, s.refuseHost)
		}
		return func(socket int) error { return s.dialProxy(socket, family) }, nil
	case s.hosts.Names(target):
		return func(socket int) error { return unix.Connect(socket, sockaddr(family, target)) }, nil
	}
	s.refuseHost(target.String(), target.String())
	return nil, unix.EACCES
}

// dialProxy connects the socket to a port that is open only for this moment, so no other process can use the proxy.
func (s *supervisor) dialProxy(socket, family int) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	outcome := unix.Connect(socket, sockaddr(family, listener.Addr().(*net.TCPAddr).AddrPort()))
	if outcome != nil && outcome != unix.EINPROGRESS {
		return outcome
	}
	local, err := unix.Getsockname(socket)
	_ = listener.SetDeadline(time.Now().Add(10 * time.Second))
	for err == nil {
		var conn *net.TCPConn
		if conn, err = listener.AcceptTCP(); err != nil {
			break
		}
		if sameAddress(local, conn.RemoteAddr().(*net.TCPAddr).AddrPort()) {
			s.proxy.Serve(conn)
			return outcome
		}
		_ = conn.Close()
	}
	return unix.ECONNREFUSED
}

func sockaddr(family int, address netip.AddrPort) unix.Sockaddr {
	if family == unix.AF_INET {
		return &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	return &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
}

func sameAddress(a unix.Sockaddr, b netip.AddrPort) bool {
	switch a := a.(type) {
	case *unix.SockaddrInet4:
		return a.Addr == b.Addr().As4() && a.Port == int(b.Port())
	case *unix.SockaddrInet6:
		return a.Addr == b.Addr().As16() && a.Port == int(b.Port())
	}
	return false
}

func (s *supervisor) refuseHost(target, missing string) {
	hint := "add " + printable(missing) + " to the rule's sandbox.network"
	if s.agent != nil {
		hint = "allow it with --allow-host " + printable(missing)
	}
	s.violations.add("connect", target, hint)
}

func (s *supervisor) unixHint() string {
	if s.agent != nil {
		return "only the guard's socket answers: add a rule with sandbox.unix_sockets for the program that needs this one"
	}
	return "give the rule sandbox.unix_sockets, with network: true in place of its hosts"
}
