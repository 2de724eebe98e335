package exec

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/proctree"
)

// child is a command's first process.
type child struct {
	script
	pid   int
	pidfd int32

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
	if err := k.detach(); err != nil {
		return nil, err
	}
	if !c.job.InheritDir {
		k.become(c.job.User)
	}
	dir, err := k.enter(c.job, c.private)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if c.job.InheritDir {
		k.become(c.job.User)
	}
	if ruleset := c.box.Ruleset(); ruleset >= 0 {
		k.add("apply the Landlock ruleset", unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset))
	}
	k.gateStep = len(k.steps)
	k.add("wait at the gate", unix.SYS_READ, uintptr(gate[0]), address(&k.script, new(byte)), 1)
	// The read also returns if the runner dies. Only release replaces this step.
	k.add("give up", unix.SYS_EXIT, 127)
	program, err := k.execute(c.job)
	if err != nil {
		return nil, err
	}
	defer program.Close()

	if err := c.stock.forkers.fork(k, c.box, c.job.User != nil && c.job.User.KeepCapabilities); err != nil {
		return nil, err
	}
	return k, nil
}

// release opens the gate.
func (k *child) release(withStdin bool) error {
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
