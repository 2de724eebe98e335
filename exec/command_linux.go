package exec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/rmtree"
	"github.com/genesisguard/genesisguard/exec/sandbox"
)

// command is a job inside its runner.
type command struct {
	job     *plan
	stdio   []int
	stock   *stock
	private string // its temporary directory
	leases  string // the directory of its lease files
	box     *sandbox.Box
	child   *child
	started bool
	failure error // why it cannot start
}

// prepare does all but execute the program: it leaves a sandboxed child waiting at a gate.
func (c *command) prepare() (err error) {
	defer closeAll(c.stdio...)
	switch user := c.job.User; {
	case len(c.stdio) != 3:
		return errors.New("the runner has run out of descriptors")
	case len(c.job.Argv) == 0 || !filepath.IsAbs(c.job.Path) || c.job.Timeout <= 0:
		return errors.New("a job needs an absolute path, an argv[0] and a time limit")
	case user != nil && (int32(user.UID) == -1 || int32(user.GID) == -1):
		return errors.New("4294967295 is no uid or gid") // to the kernel it means "unchanged"
	case user != nil && os.Geteuid() != 0 && int(user.UID) != os.Geteuid():
		return fmt.Errorf("only a root guard can run as uid %d", user.UID)
	}
	spec := &c.job.Sandbox
	spec.Program, spec.Leased = c.job.Path, len(c.job.Secrets) > 0
	spec.NonRoot = c.job.User != nil && c.job.User.UID != 0
	spec.Hide = append(spec.Hide, filepath.Dir(c.stock.dir))
	if i := slices.IndexFunc(c.job.Env, defines("PATH")); i >= 0 {
		spec.Path = strings.TrimPrefix(c.job.Env[i], "PATH=")
	}
	if !c.job.NoScratch || c.job.Dir == "" {
		if c.private, err = c.stock.privateDir(c.job.User); err != nil {
			return fmt.Errorf("cannot make the command's temporary directory: %w", err)
		}
		spec.Write = append(spec.Write, c.private)
	}
	for _, name := range []string{"HOME", "TMPDIR"} {
		if !c.job.NoScratch && !slices.ContainsFunc(c.job.Env, defines(name)) {
			c.setenv(name, c.private)
		}
	}
	for i, secret := range c.job.Secrets {
		if err := c.lend(strconv.Itoa(i+1), secret); err != nil {
			return fmt.Errorf("cannot lease secret %s: %w", secret.Name, err)
		}
	}
	if user := c.job.User; user != nil {
		for _, fd := range c.stdio {
			_ = unix.Fchown(fd, int(user.UID), int(user.GID)) // or it could not open /dev/stdout
		}
	}
	if c.box, err = c.stock.box(*spec); err != nil {
		return err
	}
	for _, entry := range c.box.Env() {
		name, value, _ := strings.Cut(entry, "=")
		c.setenv(name, value)
	}
	c.child, err = c.fork()
	return err
}

func (c *command) lend(fileName string, secret lent) (err error) {
	if secret.Env != "" {
		if strings.Contains(secret.Variable, "\x00") {
			return errors.New("a variable cannot hold its NUL byte; lease it as a file")
		}
		c.setenv(secret.Env, secret.Variable)
	}
	if secret.FileEnv == "" {
		return nil
	}
	if c.leases == "" {
		dir := filepath.Join(c.stock.dir, randomName())
		if err := os.Mkdir(dir, passThrough); err != nil {
			return err
		}
		c.leases = dir
		c.job.Sandbox.Read = append(c.job.Sandbox.Read, dir)
	}
	path := filepath.Join(c.leases, fileName)
	c.setenv(secret.FileEnv, path)
	if err := os.WriteFile(path, secret.File, 0o400); err != nil {
		return err
	}
	return c.give(path)
}

func (c *command) give(path string) error {
	if user := c.job.User; user != nil {
		return os.Lchown(path, int(user.UID), int(user.GID))
	}
	return nil
}

func (c *command) setenv(name, value string) {
	c.job.Env = append(slices.DeleteFunc(c.job.Env, defines(name)), name+"="+value)
}

func defines(name string) func(entry string) bool {
	return func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
}

// start lets the child execute the program, if that and the directory are still those that were judged.
func (c *command) start(withStdin bool) error {
	if err := unchanged(c.job.Path, c.job.PathID); err != nil {
		return err
	}
	if c.job.Dir != "" {
		if err := unchanged(c.job.Dir, c.job.DirID); err != nil {
			return err
		}
	}
	return c.child.release(withStdin)
}

func (c *command) removeFiles() {
	for _, dir := range []string{c.leases, c.private} {
		if dir != "" {
			_ = rmtree.Remove(dir)
		}
	}
}
