package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets one write of the guard's go through without waiting for the reader. It does nothing to other files.
func widenPipe(file *os.File) {
	const wide = 512 << 10
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil && size < wide {
				_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, wide)
			}
		})
	}
}
