package exec

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	lastSignal = 64
	sigsetSize = 8
)

// detach gives the child a process group, the mark of a command, and the default action for every signal.
func (s *script) detach() error {
	mark, err := commandMark()
	s.add("mark the command", unix.SYS_PRLIMIT64, 0, unix.RLIMIT_LOCKS, address(s, &mark))
	s.add("make a process group", unix.SYS_SETPGID)
	byDefault := address(s, new([4]uint64))
	for signal := range syscall.Signal(lastSignal + 1) {
		if signal != 0 && signal != unix.SIGKILL && signal != unix.SIGSTOP {
			s.add("reset a signal", unix.SYS_RT_SIGACTION, uintptr(signal), byDefault, 0, sigsetSize)
		}
	}
	return err
}

// become changes the child's ids, and takes its capabilities away for good.
func (s *script) become(user *User) {
	s.add("give up new privileges", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	if user != nil {
		uid, gid := uintptr(user.UID), uintptr(user.GID)
		what := fmt.Sprintf("run as uid %d and gid %d", uid, gid)
		if isCapable(unix.CAP_SETGID) || int(uid) != os.Geteuid() {
			s.add(what, unix.SYS_SETGROUPS, uintptr(len(user.Groups)), address(s, &append(user.Groups, 0)[0]))
		}
		s.add(what, unix.SYS_SETRESGID, gid, gid, gid)
		s.add(what, unix.SYS_SETRESUID, uid, uid, uid)
	}
	if user == nil || !user.KeepCapabilities {
		header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
		s.add("drop capabilities", unix.SYS_CAPSET, address(s, header), address(s, new([2]unix.CapUserData))) // ambient ones too
	}
}

// enter moves the child into the command's directory.
func (s *script) enter(job *plan, private string) (*os.File, error) {
	what := fmt.Sprintf("enter %q", cmp.Or(job.Dir, private))
	// By path, to show that the command's user can get there; then by descriptor, to be in the very one judged.
	s.add(what, unix.SYS_CHDIR, s.text(cmp.Or(job.Dir, private)))
	if job.Dir == "" {
		return nil, nil
	}
	dir, err := openJudged(job.Dir, unix.O_PATH|unix.O_DIRECTORY, job.DirID)
	if err == nil {
		s.add(what, unix.SYS_FCHDIR, dir.Fd())
	}
	return dir, err
}

// execute ends the script. A binary that could be swapped after its last check is executed by descriptor. Others go
// by path, since a descriptor costs a script its $0, and before Linux 6.14 a binary its name in ps.
func (s *script) execute(job *plan) (*os.File, error) {
	argv, argvErr := syscall.SlicePtrFromStrings(job.Argv)
	env, envErr := syscall.SlicePtrFromStrings(job.Env)
	if argvErr != nil || envErr != nil || strings.Contains(job.Path, "\x00") {
		return nil, errors.New("an argument or variable holds a NUL byte")
	}
	what, path := fmt.Sprintf("execute %q", job.Path), s.text(job.Path)
	s.add("unblock signals", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, address(s, new(uint64)), 0, sigsetSize)
	if replaceable(job.Path) {
		program, err := openJudged(job.Path, unix.O_RDONLY, job.PathID)
		if err != nil && !errors.Is(err, unix.EACCES) {
			return nil, err
		}
		if magic := make([]byte, 4); err == nil {
			if _, _ = program.ReadAt(magic, 0); string(magic) == "\x7fELF" {
				s.add(what, unix.SYS_FACCESSAT, 0, path, unix.X_OK)
				s.add(what, unix.SYS_EXECVEAT, program.Fd(), s.text(""), address(s, &argv[0]), address(s, &env[0]), unix.AT_EMPTY_PATH)
				return program, nil
			}
			program.Close()
		}
	}
	s.add(what, unix.SYS_EXECVE, path, address(s, &argv[0]), address(s, &env[0]))
	return nil, nil
}
