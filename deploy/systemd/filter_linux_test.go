//go:build dist

package systemd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/deploy/deploytest"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// TestMain also serves as `/test under-filter FILTER PROGRAM...`.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != "under-filter" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread()
	var filter []bpf.RawInstruction
	err := json.Unmarshal([]byte(os.Args[2]), &filter)
	if err == nil {
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
		err = unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)), 0, 0)
	}
	if err == nil {
		err = unix.Exec(os.Args[3], os.Args[3:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// expand asks systemd which calls its sets hold.
func expand(sh deploytest.Shell, words []string) (calls []string) {
	for _, word := range words {
		if !strings.HasPrefix(word, "@") {
			calls = append(calls, word)
			continue
		}
		listing := regexp.MustCompile("#.*").ReplaceAllString(sh.Run("systemd-analyze syscall-filter "+word+" 2>/dev/null"), "")
		calls = append(calls, expand(sh, strings.Fields(listing)[1:])...)
	}
	return calls
}

// filter does what SystemCallFilter, RestrictNamespaces and RestrictAddressFamilies do.
func (u unit) filter(sh deploytest.Shell) string {
	defined := map[string]uint32{}
	macros := sh.Run(`printf '#include <sys/syscall.h>\n#include <sys/socket.h>\n#include <errno.h>\n' | cc -E -dM -`)
	for _, macro := range regexp.MustCompile(`(?m)^#define (\w+) (\d+)$`).FindAllStringSubmatch(macros, -1) {
		number, _ := strconv.ParseUint(macro[2], 10, 32)
		defined[macro[1]] = uint32(number)
	}
	defined["PF_UNIX"] = unix.AF_UNIX
	number, firstArgument := bpf.LoadAbsolute{Off: 0, Size: 4}, bpf.LoadAbsolute{Off: 16, Size: 4}
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	deny := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	when := func(value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipFalse: uint8(len(then))}}, then...)
	}
	families := []bpf.Instruction{firstArgument}
	for _, family := range u.words("RestrictAddressFamilies") {
		families = append(families, when(defined["P"+family[1:]], allow)...)
	}
	const namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC | unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET
	program := append([]bpf.Instruction{number}, when(unix.SYS_SOCKET, append(families, deny(unix.EAFNOSUPPORT))...)...)
	program = append(program, when(unix.SYS_CLONE3, deny(unix.ENOSYS))...)
	program = append(program, when(unix.SYS_SETNS, deny(unix.EPERM))...)
	for _, call := range []uint32{unix.SYS_CLONE, unix.SYS_UNSHARE} {
		program = append(program, when(call, firstArgument, bpf.JumpIf{Cond: bpf.JumpBitsSet, Val: namespaces, SkipFalse: 1}, deny(unix.EPERM), allow)...)
	}
	for _, call := range expand(sh, append(u.words("SystemCallFilter"), "@default")) {
		if number, known := defined["__NR_"+call]; known {
			program = append(program, when(number, allow)...)
		}
	}
	raw, err := bpf.Assemble(append(program, deny(unix.Errno(defined[u.last("SystemCallErrorNumber")]))))
	guardtest.Must(sh.T, err)
	text, err := json.Marshal(raw)
	guardtest.Must(sh.T, err)
	return string(text)
}
