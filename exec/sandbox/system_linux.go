package sandbox

import (
	"os"
	"slices"
)

var (
	systemPaths = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/proc",
		"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
		"/etc/resolv.conf", // often a symlink into /run
	}
	// credentialDirs are searched for entries that not everyone may read, such as shadow and private keys.
	credentialDirs = []string{
		"/etc", "/etc/ssh", "/etc/ssl", "/etc/pki/tls", "/etc/security", "/etc/letsencrypt", "/etc/mysql",
		"/etc/kubernetes", "/etc/kubernetes/pki", "/etc/kubernetes/pki/etcd", "/etc/rancher/k3s",
		"/etc/NetworkManager/system-connections", "/etc/apt/auth.conf.d",
	}
	harmlessDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	// openDevices leaves out disks, from which every hidden file could be read.
	openDevices = []string{"/dev/tty", "/dev/ptmx", "/dev/pts"}
)

func (r *ruleset) grantSystem(s Spec) {
	for _, path := range harmlessDevices {
		r.grant(path, write, r.hide)
	}
	if !s.Leased {
		r.grant("/dev/shm", shared, r.hide)
	}
	if s.Kind == Open {
		r.grantOpen()
		return
	}
	for _, path := range systemPaths {
		r.grant(path, read, r.hide)
	}
	hide := r.hide
	if os.Geteuid() == 0 && !s.NonRoot {
		hide = slices.Concat(hide, r.credentials())
	}
	r.grant("/etc", read, hide)
}

func (r *ruleset) grantOpen() {
	for _, path := range openDevices {
		r.grant(path, write, r.hide)
	}
	// Through /proc/sys or /sys, uid 0 needs no capability to have the kernel start a program.
	r.grant("/proc", read, r.hide)
	r.grant("/sys", read, r.hide)
	r.grant("/", write, slices.Concat(r.hide, hidden{"/dev", "/proc", "/sys"}))
}

// credentials lists what uid 0 could read under /etc as the owner, even with no capabilities.
func (r *ruleset) credentials() hidden {
	var private hidden
	for _, dir := range credentialDirs {
		r.basis.noteExact(dir, true)
		entries, _ := entriesOf(dir)
		for _, e := range entries {
			if !e.public {
				private = append(private, e.path)
			}
		}
	}
	return private
}
