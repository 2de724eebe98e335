package server

import (
	"cmp"
	"net"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/policy"
)

// hideMemory keeps other processes of this uid out of the guard's memory and environment, and its keys out of core files.
func hideMemory() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// readPeer returns the credentials that the peer had when it connected.
func readPeer(conn *net.UnixConn) (peer policy.Peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return peer, err
	}
	var readErr error
	err = raw.Control(func(fd uintptr) {
		var ids *unix.Ucred
		if ids, readErr = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); readErr == nil {
			peer = policy.Peer{Transport: policy.TransportUnix, PID: int(ids.Pid), UID: ids.Uid, GID: ids.Gid}
			peer.Groups, readErr = peerGroups(fd)
		}
	})
	return peer, cmp.Or(err, readErr)
}

func peerGroups(fd uintptr) ([]uint32, error) {
	for size := uint32(64); ; {
		groups := make([]uint32, size/4)
		_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_PEERGROUPS,
			uintptr(unsafe.Pointer(&groups[0])), uintptr(unsafe.Pointer(&size)), 0)
		switch errno {
		case 0:
			return groups[:size/4], nil
		case unix.ERANGE: // size now says how much is needed
		default:
			return nil, errno
		}
	}
}
