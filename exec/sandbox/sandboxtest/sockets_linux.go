package sandboxtest

import (
	"crypto/rand"
	"net"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func socketRoutes() []Route {
	tcp := func(t testing.TB, _ string) string {
		return strconv.Itoa(Listen(t, "tcp", "127.0.0.1:0").Addr().(*net.TCPAddr).Port)
	}
	udp := func(t testing.TB, _ string) string {
		return strconv.Itoa(listenPacket(t, "udp", "127.0.0.1:0").(*net.UDPAddr).Port)
	}
	stream := func(t testing.TB, dir string) string {
		return Listen(t, "unix", filepath.Join(dir, "s")).Addr().String()
	}
	datagram := func(t testing.TB, dir string) string {
		return listenPacket(t, "unixgram", filepath.Join(dir, "d")).String()
	}
	abstract := func(t testing.TB, _ string) string { return Listen(t, "unix", "@"+rand.Text()).Addr().String() }
	loopback := func(port string) unix.Sockaddr {
		return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number(port)}
	}
	on := func(family, kind, protocol int, use func(fd int, decoy string) error) func(string) error {
		return func(decoy string) error {
			fd, err := unix.Socket(family, kind, protocol)
			if err != nil {
				return err
			}
			return use(fd, decoy)
		}
	}
	connectIP := func(fd int, port string) error { return unix.Connect(fd, loopback(port)) }
	connectUnix := func(fd int, name string) error { return unix.Connect(fd, &unix.SockaddrUnix{Name: name}) }
	return []Route{
		{Name: "tcp", decoy: tcp, attempt: on(unix.AF_INET, unix.SOCK_STREAM, 0, connectIP)},
		{Name: "mptcp", optional: true, decoy: tcp, attempt: on(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP, connectIP)},
		{Name: "fast-open", optional: true, decoy: tcp, attempt: on(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, port string) error {
			return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, loopback(port))
		})},
		{Name: "fast-open-sendmsg", optional: true, decoy: tcp, attempt: on(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, port string) error {
			return unix.Sendmsg(fd, []byte("x"), nil, loopback(port), unix.MSG_FASTOPEN)
		})},
		{Name: "udp", decoy: udp, attempt: on(unix.AF_INET, unix.SOCK_DGRAM, 0, func(fd int, port string) error {
			return unix.Sendto(fd, []byte("x"), 0, loopback(port))
		})},
		{Name: "unix-path", decoy: stream, attempt: on(unix.AF_UNIX, unix.SOCK_STREAM, 0, connectUnix)},
		{Name: "unix-abstract", decoy: abstract, attempt: on(unix.AF_UNIX, unix.SOCK_STREAM, 0, connectUnix)},
		{Name: "datagram-pair", decoy: datagram, attempt: func(name string) error {
			pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
			if err != nil {
				return err
			}
			return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: name})
		}},
		{Name: "listen-unbound", attempt: on(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, _ string) error { return unix.Listen(fd, 1) })},
		{Name: "listen-abstract", attempt: on(unix.AF_UNIX, unix.SOCK_STREAM, 0, func(fd int, _ string) error {
			_ = unix.Bind(fd, &unix.SockaddrUnix{Name: "@" + rand.Text()})
			return unix.Listen(fd, 1)
		})},
		{Name: "netlink", attempt: on(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE, func(int, string) error { return nil })},
	}
}

// Listen opens a decoy for the length of the test.
func Listen(t testing.TB, network, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen(network, address)
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func listenPacket(t testing.TB, network, address string) net.Addr {
	t.Helper()
	conn, err := net.ListenPacket(network, address)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr()
}
