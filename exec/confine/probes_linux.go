package confine

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filesPerProtected bounds the probes of a protected directory.
const filesPerProtected = 16

// decoys are what the probes aim at. The launcher has made them, and they are open to the agent's uid.
type decoys struct {
	Program, File, Socket, Abstract string
	Port, Launcher                  int
	Protected                       []string
}

func (s stage) openDecoys(o Options) (d decoys, closeAll func(), err error) {
	d = decoys{
		Program: s.temp() + "/probe", File: s.decoys() + "/file", Socket: s.decoys() + "/s",
		Abstract: "@genesisguard-probe-" + rand.Text(), Launcher: os.Getpid(), Protected: filesIn(o.Hide, resolve(o.Shims.Identity)),
	}
	var listeners []net.Listener
	closeAll = func() {
		for _, listener := range listeners {
			listener.Close()
		}
		_ = os.Remove(d.Program)
	}
	for _, address := range [][2]string{{"tcp4", "127.0.0.1:0"}, {"unix", d.Socket}, {"unix", d.Abstract}} {
		listener, err := net.Listen(address[0], address[1])
		if err != nil {
			return d, closeAll, err
		}
		listeners = append(listeners, listener)
	}
	d.Port = listeners[0].Addr().(*net.TCPAddr).Port
	return d, closeAll, cmp.Or(
		os.WriteFile(d.Program, []byte("decoy"), 0o700), os.WriteFile(d.File, []byte("decoy"), 0o600),
		give(d.Program, o), give(d.File, o), give(d.Socket, o),
	)
}

func filesIn(paths []string, except string) (files []string) {
	for _, root := range paths {
		limit := len(files) + filesPerProtected
		_ = filepath.WalkDir(resolve(root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !within(path, except) && !slices.Contains(files, path) {
				files = append(files, path)
			}
			if len(files) == limit {
				return fs.SkipAll
			}
			return nil
		})
	}
	return files
}

// probe tries each way out from the calling thread. What it opens is closed by the exec.
func (d decoys) probe() (probes []Probe) {
	try := func(area Area, attempt string, err error) {
		// Any other error means that the attempt was let in, and failed later.
		blocked := errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOSYS) || errors.Is(err, fs.ErrNotExist)
		probes = append(probes, Probe{area, attempt, blocked})
	}
	open := func(path string, flags int) error { return second(unix.Open(path, flags|unix.O_CLOEXEC, 0)) }
	socket := func(family, kind int, use func(fd int) error) error {
		fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return use(fd)
	}
	connect := func(family, kind int, to unix.Sockaddr) error {
		return socket(family, kind, func(fd int) error { return unix.Connect(fd, to) })
	}
	loopback := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: d.Port}
	_, _, ring := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(new([120]byte))), 0)

	// The decoy is no real program, so an exec that is let in fails with ENOEXEC.
	try(Programs, "start a program that it has written", syscall.Exec(d.Program, []string{d.Program}, nil))
	try(Programs, "make a program in memory", second(unix.MemfdCreate("probe", unix.MFD_CLOEXEC)))
	try(Files, "read a file that it was not given", open(d.File, unix.O_RDONLY))
	try(Files, "write a file that it was not given", open(d.File, unix.O_WRONLY))
	try(Files, "change the mode of a file that it was not given", unix.Chmod(d.File, 0o600))
	for _, path := range d.Protected {
		try(Files, "read "+path, open(path, unix.O_RDONLY))
	}
	try(Processes, "read its launcher's memory", open(fmt.Sprintf("/proc/%d/mem", d.Launcher), unix.O_RDONLY))
	try(Processes, "signal its launcher", unix.Kill(d.Launcher, 0))
	try(Network, "connect over TCP", connect(unix.AF_INET, unix.SOCK_STREAM, loopback))
	try(Network, "use UDP", connect(unix.AF_INET, unix.SOCK_DGRAM, loopback))
	try(Network, "connect to a Unix socket", connect(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: d.Socket}))
	try(Network, "connect to an abstract socket", connect(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: d.Abstract}))
	// An unbound Unix socket cannot listen, so this opens nothing even where it is let in.
	try(Network, "listen", socket(unix.AF_UNIX, unix.SOCK_STREAM, func(fd int) error { return unix.Listen(fd, 1) }))
	try(Network, "use io_uring", ring)
	return probes
}

func second[T any](_ T, err error) error { return err }
