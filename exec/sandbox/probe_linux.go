package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/sandbox/notify"
)

func probe() Level {
	var level Level
	if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 {
		level.ABI = int(abi)
	}
	// Only trying tells: a container's manager may already hold the one listener that a process can have.
	notify.OnSpareThread(func() {
		allowAll := []unix.SockFilter{{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
		if level.noSeccomp = noNewPrivileges(); level.noSeccomp != nil {
			return
		}
		listener, err := installFilter(allowAll, true)
		if err == nil {
			closeFD(listener)
			level.noListener = yamaForbids()
			return
		}
		level.noListener = fmt.Errorf("it takes a seccomp listener, so Linux 5.19 or later and no other listener above this process: %w", err)
		_, level.noSeccomp = installFilter(allowAll, false)
	})
	return level
}

// yamaForbids says so if this process may not read a system call's arguments from its descendants' memory.
func yamaForbids() error {
	setting, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	var own [2]unix.CapUserData
	_ = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &own[0])
	scope := strings.TrimSpace(string(setting))
	if scope == "3" || scope == "2" && own[0].Permitted&(1<<unix.CAP_SYS_PTRACE) == 0 {
		return errors.New("it takes kernel.yama.ptrace_scope at 0 or 1, and that is " + scope)
	}
	return nil
}
