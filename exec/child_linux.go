package exec

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// child is a command's first process.
type child struct {
	script
	pid    int
	pidfd  int32
	thread int // the one that made it

	// The child waits to read from the gate, a pipe that it closes by executing the program.
	gate        int
	gateStep    int
	stdin, null int // the child's descriptors, of which one becomes its stdin
}

// fork makes the child, which gets as far as the gate.
func (c *command) fork() (_ *child, err error) {
	null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(null)
	var gate [2]int
	if err := unix.Pipe2(gate[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	defer unix.Close(gate[0])
	k := &child{script: script{steps: make([]step, 0, 128)}, pidfd: -1, gate: gate[1], stdin: c.stdio[0], null: null}
	defer func() {
		if err != nil {
			k.close()
		}
	}()

	k.add("close the gate", unix.SYS_CLOSE, uintptr(k.gate))
	k.add("close the runner's socket", unix.SYS_CLOSE, controlFD)
	k.add("connect stdout", unix.SYS_DUP3, uintptr(c.stdio[1]), 1)
	k.add("connect stderr", unix.SYS_DUP3, uintptr(c.stdio[2]), 2)
	if err := errors.Join(k.detach(), k.become(c.job.User)); err != nil {
		return nil, err
	}
	dir, err := k.enter(c.job, c.private)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	k.gateStep = len(k.steps)
	k.add("wait at the gate", unix.SYS_READ, uintptr(gate[0]), address(&k.script, new(byte)), 1)
	// The read also returns if the runner dies. Only release replaces this step.
	k.add("give up", unix.SYS_EXIT, 127)
	program, err := k.execute(c.job)
	if err != nil {
		return nil, err
	}
	defer program.Close()

	forked := make(chan error)
	go func() { forked <- k.forkInside(c.box) }()
	if err := <-forked; err != nil {
		return nil, err
	}
	return k, nil
}

// forkInside takes its goroutine's thread into the sandbox, for the child to inherit. The thread ends with the goroutine.
func (k *child) forkInside(box *sandbox.Box) error {
	runtime.LockOSThread()
	k.thread = unix.Gettid()
	if err := box.Enter(); err != nil {
		return err
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{^uint64(0)}}, nil); err != nil {
		return err
	}
	if k.pid = cloneAndPerform(unix.CLONE_VM|unix.CLONE_PIDFD|uintptr(unix.SIGCHLD), &k.pidfd, &k.steps[0]); k.pid < 0 {
		k.pidfd = -1
		return fmt.Errorf("cannot make a process: %w", syscall.Errno(-k.pid))
	}
	return nil
}

// release opens the gate, once the thread that shared the child's sandbox is gone.
func (k *child) release(withStdin bool) error {
	for self := os.Getpid(); unix.Tgkill(self, k.thread, 0) == nil; {
		_ = unix.Nanosleep(&unix.Timespec{Nsec: 10_000}, nil)
	}
	stdin := k.null
	if withStdin {
		stdin = k.stdin
	}
	k.steps[k.gateStep+1] = newStep("connect stdin", unix.SYS_DUP3, uintptr(stdin), 0)
	if _, err := unix.Write(k.gate, []byte{1}); err != nil {
		return k.executed()
	}
	return nil
}

// executed says why the child did not execute the program. Call it once the child has closed the gate.
func (k *child) executed() error {
	_ = unix.Close(k.gate)
	k.gate = -1
	if err := k.failure(); err != nil {
		return err
	}
	if k.steps[k.gateStep].result != 1 {
		return errors.New("the command's process was killed before it began")
	}
	return nil
}

// reapOthers reaps orphans that have ended. The child itself must keep its id until its group has been killed.
func (k *child) reapOthers() {
	for {
		ended, _ := proctree.Peek(0, unix.WEXITED)
		pid := int(ended.PID)
		if pid == 0 || pid == k.pid {
			return
		}
		_, _ = unix.Wait4(pid, nil, unix.WNOHANG|unix.WALL, nil)
	}
}

// kill ends the child, if it has not ended, and all else below the runner. It returns the child's exit code.
func (k *child) kill() (code int) {
	proctree.KillChild(k.pid)
	proctree.KillDescendants(func(pid int, status unix.WaitStatus) {
		if pid != k.pid {
			return
		}
		if code = status.ExitStatus(); status.Signaled() {
			code = -int(status.Signal())
		}
	})
	return code
}

func (k *child) close() { closeAll(k.gate, int(k.pidfd)) }
