package exec

import (
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// forker is a thread that children inherit their seccomp filter, bounding set and blocked signals from. It never
// enters a Landlock domain, so no command can signal or trace it.
type forker struct {
	filter   *sandbox.Filter
	capable  bool // it has kept the bounding set
	children chan *child
	forked   chan struct{}
}

// forkers are a runner's, one for each filter that it has needed.
type forkers []*forker

func (all *forkers) fork(k *child, box *sandbox.Box, capable bool) error {
	f, err := all.forBox(box, capable)
	if err != nil {
		return err
	}
	f.children <- k
	if <-f.forked; !f.filter.Lasts() {
		close(f.children)
	}
	if k.pid < 0 {
		k.pidfd = -1
		return fmt.Errorf("cannot make a process: %w", syscall.Errno(-k.pid))
	}
	return nil
}

func (all *forkers) forBox(box *sandbox.Box, capable bool) (*forker, error) {
	for _, f := range *all {
		if f.capable == capable && f.filter.Adopt(box) {
			return f, nil
		}
	}
	f, ready := &forker{capable: capable, children: make(chan *child), forked: make(chan struct{})}, make(chan error)
	go f.serve(box, ready)
	if err := <-ready; err != nil {
		return nil, err
	}
	if f.filter.Lasts() {
		*all = append(*all, f)
	}
	return f, nil
}

// serve never unlocks its thread, which therefore ends with it.
func (f *forker) serve(box *sandbox.Box, ready chan<- error) {
	runtime.LockOSThread()
	err := f.settle(box)
	if ready <- err; err != nil {
		return
	}
	for k := range f.children {
		k.pid = cloneAndPerform(unix.CLONE_VM|unix.CLONE_PIDFD|uintptr(unix.SIGCHLD), &k.pidfd, &k.steps[0])
		f.forked <- struct{}{}
	}
}

func (f *forker) settle(box *sandbox.Box) (err error) {
	// Without CAP_SETPCAP the bounding set stays, but no_new_privs keeps it out of reach.
	for capability := uintptr(0); !f.capable && isCapable(unix.CAP_SETPCAP) && unix.Prctl(unix.PR_CAPBSET_READ, capability, 0, 0, 0) == nil; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
			return fmt.Errorf("cannot drop a capability: %w", err)
		}
	}
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(usualSlack), 0, 0, 0)
	if f.filter, err = box.InstallFilter(); err != nil {
		return err
	}
	return unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{^uint64(0)}}, nil)
}

func isCapable(capability int) bool {
	var own [2]unix.CapUserData
	return unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &own[0]) == nil && own[0].Effective&(1<<capability) != 0
}
