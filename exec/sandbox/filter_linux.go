package sandbox

import (
	"sync"

	"golang.org/x/sys/unix"
)

// traits are all that a filter depends on.
type traits struct {
	none, open, network, unixSockets, execList bool
	// These send calls to the supervisor.
	modes, signals, connects, execs bool
}

var filters sync.Map // traits to []unix.SockFilter

func filterFor(t traits) []unix.SockFilter {
	filter, ok := filters.Load(t)
	if !ok {
		filter = assemble(newFilter(t))
		filters.Store(t, filter)
	}
	return filter.([]unix.SockFilter)
}

// table is a filter in the making: what becomes of each system call that is not simply allowed.
type table struct {
	calls                    map[uint32]*step
	allow, deny, absent, ask *step
}

func (f *table) on(outcome *step, numbers ...uint32) {
	for _, number := range numbers {
		f.calls[number] = outcome
	}
}

func newFilter(t traits) *step {
	f := &table{
		calls: map[uint32]*step{},
		allow: result(unix.SECCOMP_RET_ALLOW), ask: result(unix.SECCOMP_RET_USER_NOTIF),
		deny: fail(unix.EPERM), absent: fail(unix.ENOSYS), // programs have a fallback for what is absent
	}
	// A ring does its work without system calls, so no filter sees it.
	f.on(f.absent, unix.SYS_IO_URING_SETUP)
	f.on(f.deny, unix.SYS_PERF_EVENT_OPEN, unix.SYS_BPF)
	f.on(arg(0, oneOf(f.allow, f.deny, 0)), unix.SYS_PRLIMIT64)
	// A newer listener would be asked in place of ours.
	f.on(arg(1, anyBit(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, f.deny, f.allow)), unix.SYS_SECCOMP)
	ioctls := []uint32{unix.TIOCSTI, unix.TIOCLINUX}
	if t.signals {
		const fioSetOwn = 0x8901
		ioctls = append(ioctls, fioSetOwn, unix.SIOCSPGRP)
		f.signals()
	}
	f.on(arg(1, oneOf(f.deny, f.allow, ioctls...)), unix.SYS_IOCTL)
	if !t.open {
		f.ipc()
		f.sockets(t)
	}
	if t.execList {
		// Landlock does not see files in memory.
		f.on(arg(1, anyBit(unix.MFD_NOEXEC_SEAL, f.allow, f.absent)), unix.SYS_MEMFD_CREATE)
	}
	if t.modes {
		for _, call := range modeCalls() {
			f.on(f.ask, call.number)
		}
		f.on(f.absent, unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT)
	}
	if t.execs {
		f.on(f.ask, unix.SYS_EXECVE, unix.SYS_EXECVEAT)
		// The launcher could not read the calls of an agent that has made itself undumpable, so that only seems to work.
		f.on(arg(0, oneOf(fail(0), f.allow, unix.PR_SET_DUMPABLE)), unix.SYS_PRCTL)
	}
	const x32 = 0x40000000
	native := load(offsetNumber, atLeast(x32, f.absent, dispatch(f.calls, f.allow)))
	return load(offsetArch, oneOf(native, f.absent, auditArch))
}

// ipc closes the channels that have no path. An id can be guessed, so using one is refused as well as getting one.
func (f *table) ipc() {
	f.on(f.deny, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL)
}

func (f *table) sockets(t traits) {
	const typeBits = 0xf
	// A datagram socket can send to any address, even one made as half of a pair.
	connected := arg(1, mask(typeBits, oneOf(f.allow, f.deny, unix.SOCK_STREAM, unix.SOCK_SEQPACKET)))
	family := f.deny
	switch {
	case t.network:
		// The resolver asks netlink which addresses the machine has.
		family = oneOf(arg(2, oneOf(f.allow, f.deny, unix.NETLINK_ROUTE)), family, unix.AF_NETLINK)
		family = oneOf(f.allow, family, unix.AF_INET, unix.AF_INET6)
	case t.connects:
		plainTCP := arg(1, mask(typeBits, oneOf(arg(2, oneOf(f.allow, f.deny, 0, unix.IPPROTO_TCP)), f.deny, unix.SOCK_STREAM)))
		family = oneOf(connected, oneOf(plainTCP, family, unix.AF_INET, unix.AF_INET6), unix.AF_UNIX)
		f.on(f.ask, unix.SYS_CONNECT)
		f.on(f.deny, unix.SYS_LISTEN)
		fastOpen := anyBit(unix.MSG_FASTOPEN, f.deny, f.allow) // connects without connect
		f.on(arg(3, fastOpen), unix.SYS_SENDTO, unix.SYS_SENDMMSG)
		f.on(arg(2, fastOpen), unix.SYS_SENDMSG)
	}
	if t.unixSockets {
		family, connected = oneOf(f.allow, family, unix.AF_UNIX), f.allow
	}
	f.on(arg(0, family), unix.SYS_SOCKET)
	f.on(arg(0, oneOf(connected, f.deny, unix.AF_UNIX)), unix.SYS_SOCKETPAIR)
}

// signals stands in for Landlock's signal scope on kernels that lack it.
func (f *table) signals() {
	f.on(f.ask, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
	// Go preempts its threads with SIGURG, also from the one that enters the sandbox. By default it is ignored.
	f.on(arg(2, oneOf(f.allow, f.ask, uint32(unix.SIGURG))), unix.SYS_TGKILL)
	f.on(f.absent, unix.SYS_PIDFD_SEND_SIGNAL)
	// These have the kernel send a signal when a file is ready.
	f.on(arg(1, oneOf(f.deny, f.allow, unix.F_SETOWN, unix.F_SETOWN_EX, unix.F_SETSIG)), unix.SYS_FCNTL)
}
