package sandbox

import "slices"

var (
	systemPaths = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store", "/proc",
		"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
		"/etc/resolv.conf", // often a symlink into /run
	}
	harmlessDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	// Open has these too. Disks are left out, since every hidden file can be read from them.
	openDevices = []string{"/dev/tty", "/dev/ptmx", "/dev/pts"}
)

func (r *ruleset) grantSystem(s Spec) {
	for _, path := range harmlessDevices {
		r.grant(path, write, false)
	}
	if !s.Leased {
		r.grant("/dev/shm", write&^list, false)
	}
	if s.Kind == Strict {
		for _, path := range systemPaths {
			r.grant(path, read, false)
		}
		return
	}
	for _, path := range openDevices {
		r.grant(path, write, false)
	}
	// Uid 0 needs no capability to make the kernel start a program, by way of /proc/sys or /sys.
	r.grant("/proc", read, false)
	r.grant("/sys", read, false)
	hide := r.hide
	r.hide = slices.Concat(hide, hidden{"/dev", "/proc", "/sys"})
	r.grant("/", write, false)
	r.hide = hide
}
