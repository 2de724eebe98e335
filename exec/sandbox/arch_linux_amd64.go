package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

func legacyModeCalls() []modeCall {
	return []modeCall{
		{unix.SYS_CHMOD, byPath, 0, chmod},
		{unix.SYS_CHOWN, byPath, 0, chown},
		{unix.SYS_LCHOWN, byLink, 0, chown},
	}
}
