package exec

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/rmtree"
)

const (
	// grace is how long a runner may take over what should take no time, before it counts as stalled.
	grace = 10 * time.Second
	// pulse is how often a busy runner is checked for having been stopped.
	pulse = 250 * time.Millisecond
	// largeOrder leaves buffers behind that an idle runner should not keep.
	largeOrder = 256 << 10
)

var errStalled = errors.New("stalled")

// runner is the pool's side of a runner process.
type runner struct {
	pid       int
	dir       string // the parent of its commands' private directories
	conn      *net.UnixConn
	reports   *gob.Decoder
	deadline  atomic.Pointer[time.Time] // for the next report
	idleSince time.Time
	destroyed sync.Once

	sending sync.Mutex
	orders  *gob.Encoder
	encoded bytes.Buffer
}

func startRunner(dir string) (*runner, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "runner"), pair[1]
	defer ours.Close()
	defer unix.Close(theirs)
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	defer slackenTimers()()
	// /proc/self/exe is this very build, even after an upgrade. A new session has no terminal and gets no Ctrl-C.
	// SIGCONT wakes a stopped runner to see that the guard is gone, and does no harm when only this thread is.
	pid, err := syscall.ForkExec("/proc/self/exe", []string{runnerName, dir}, &syscall.ProcAttr{
		Dir:   "/",
		Files: []uintptr{null.Fd(), null.Fd(), uintptr(unix.Stderr), controlFD: uintptr(theirs)},
		Sys:   &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGCONT},
	})
	if err != nil {
		conn.Close()
		return nil, err
	}
	r := &runner{pid: pid, dir: dir, conn: conn.(*net.UnixConn)}
	r.orders, r.reports = gob.NewEncoder(&r.encoded), gob.NewDecoder(r)
	return r, nil
}

// A runner blocks in system calls, during which Go's monitor thread would wake every 20 µs and cost half as much as
// the command. So its threads inherit timers that may be late. Commands get the kernel's usual ones back.
const runnerSlack, usualSlack = 2 * time.Millisecond, 50 * time.Microsecond

func slackenTimers() (restore func()) {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(runnerSlack), 0, 0, 0)
	return func() {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) // the thread's default
		runtime.UnlockOSThread()
	}
}

func (r *runner) send(o order, descriptors ...int) error {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.encoded.Reset()
	if err := r.orders.Encode(o); err != nil {
		return err
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	_ = r.conn.SetWriteDeadline(time.Now().Add(grace))
	n, _, err := r.conn.WriteMsgUnix(r.encoded.Bytes(), rights, nil)
	if err == nil && n < r.encoded.Len() {
		_, err = r.conn.Write(r.encoded.Bytes()[n:])
	}
	return err
}

// expect sets the time within which the next report must come.
func (r *runner) expect(within time.Duration) {
	deadline := time.Now().Add(within)
	r.deadline.Store(&deadline)
}

func (r *runner) receive() (rep report, err error) {
	err = r.reports.Decode(&rep)
	return rep, err
}

// Read waits for the runner for as long as it is healthy and has time left.
func (r *runner) Read(p []byte) (int, error) {
	// The verdict comes before a last read, so that a guard that was itself held up blames no runner.
	for stalled := false; ; stalled = !r.healthy() || time.Now().After(*r.deadline.Load()) {
		_ = r.conn.SetReadDeadline(time.Now().Add(pulse))
		if n, err := r.conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			return max(n, 0), err
		}
		if stalled {
			return 0, errStalled
		}
	}
}

// healthy reports whether the runner has neither ended nor been stopped.
func (r *runner) healthy() bool {
	changed, ours := proctree.Peek(r.pid, unix.WEXITED|unix.WSTOPPED)
	return ours && changed.PID == 0
}

// dismiss lets the runner end its command and itself, as it does when the guard dies.
func (r *runner) dismiss() {
	_ = r.conn.CloseWrite()
	waitFor(grace, func() bool { return !r.healthy() })
	r.destroy()
}

// destroy kills the runner, and does for it what it may have left undone.
func (r *runner) destroy() {
	r.destroyed.Do(func() {
		_ = unix.Kill(r.pid, unix.SIGKILL)
		var end proctree.Change
		waitFor(grace, func() (done bool) {
			var ours bool
			end, ours = proctree.Peek(r.pid, unix.WEXITED)
			return end.PID != 0 || !ours
		})
		if end.PID == 0 || end.Status != 0 {
			killOrphans(r.pid)
			_ = rmtree.Remove(r.dir)
		}
		_, _ = unix.Wait4(r.pid, nil, unix.WNOHANG, nil)
		r.conn.Close()
	})
}

func waitFor(limit time.Duration, done func() bool) {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !done() && time.Now().Before(deadline); pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
	}
}
