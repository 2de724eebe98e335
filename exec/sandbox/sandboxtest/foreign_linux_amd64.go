package sandboxtest

import "golang.org/x/sys/unix"

func getpid32() int32

func foreignCall() error {
	if result := getpid32(); result < 0 {
		return unix.Errno(-result)
	}
	return nil
}
