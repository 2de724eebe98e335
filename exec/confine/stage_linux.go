package confine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// noProfile keeps a login bash from trying /etc/profile, which is hidden, and from complaining about that.
const noProfile = "--noprofile"

// stage is the directory that one confinement has to itself.
type stage string

func (s stage) shims() string  { return string(s) + "/bin" }
func (s stage) home() string   { return string(s) + "/home" }
func (s stage) temp() string   { return string(s) + "/tmp" }
func (s stage) decoys() string { return string(s) + "/probe" }

// newStage picks a place that the agent cannot write, and if possible one that it cannot read either: hiding the
// decoys in a granted directory would hide every file that is made there later.
func newStage(o Options) (stage, error) {
	for _, granted := range [][]string{slices.Concat(o.Read, o.Write), o.Write} {
		for _, parent := range []string{os.TempDir(), "/tmp", "/var/tmp"} {
			parent = resolve(parent)
			var mount unix.Statfs_t
			if unix.Statfs(parent, &mount) != nil || mount.Flags&unix.ST_NOEXEC != 0 || Holder(slices.Concat(granted, o.Hide), parent) != "" ||
				o.User != nil && !anyoneReaches(parent) {
				continue
			}
			if dir, err := os.MkdirTemp(parent, "genesisguard-"); err == nil {
				return stage(dir), nil
			}
		}
	}
	return "", errors.New("there is no place for the shims; set TMPDIR to a directory that is not mounted noexec and that the agent is not given to write")
}

func anyoneReaches(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0 && (dir == "/" || anyoneReaches(filepath.Dir(dir)))
}

func (s stage) furnish(o Options, p *programs) error {
	defer unix.Umask(unix.Umask(0o022))
	err := errors.Join(os.Chmod(string(s), 0o711), os.Mkdir(s.shims(), 0o755), os.Mkdir(s.decoys(), 0o755))
	for _, private := range []string{s.home(), s.temp()} {
		err = cmp.Or(err, os.Mkdir(private, 0o700), give(private, o))
	}
	return cmp.Or(err, s.addShims(o.Shims, p))
}

func give(path string, o Options) error {
	if o.User == nil {
		return nil
	}
	return os.Chown(path, int(o.User.Uid), int(o.User.Gid))
}

func (s stage) addShims(shims Shims, p *programs) error {
	settings, err := json.Marshal(shims)
	if err = cmp.Or(err, os.WriteFile(filepath.Join(s.shims(), shimSettings), settings, 0o444), s.copyBinary()); err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, program := range slices.Concat(p.runtime, p.argv[:min(len(p.argv), 1)]) {
		name := filepath.Base(program)
		if name == "bash" && !taken[name] {
			script := fmt.Sprintf("#!%s\nexec -a bash '%s' %s \"$@\"\n", program, strings.ReplaceAll(program, "'", `'\''`), noProfile)
			err, taken[name] = cmp.Or(err, os.WriteFile(filepath.Join(s.shims(), name), []byte(script), 0o555)), true
		}
		taken[name] = taken[name] || slices.Contains(p.runtime, program)
	}
	for _, program := range append([]string{ownName}, shims.Programs...) {
		if name := filepath.Base(program); !taken[name] {
			err, taken[name] = cmp.Or(err, os.Symlink(shimBinary, filepath.Join(s.shims(), name))), true
		}
	}
	return err
}

// copyBinary gives the shims a file that the agent's uid can reach, and that an upgrade does not replace.
func (s stage) copyBinary() error {
	from, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(filepath.Join(s.shims(), shimBinary), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o555)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
