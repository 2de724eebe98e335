package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/policy/signed"
)

// ownFiles returns all that no command may reach.
func ownFiles(c Config) []string {
	files := slices.Concat([]string{c.StateDir, c.DecisionDir}, c.DecisionFiles, c.Protected, c.Rules.Included())
	for _, source := range c.Secrets {
		files = append(files, source.Path())
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(path string) bool { return path == "" })
}

// checkOwnFiles refuses a policy whose sandbox would have to grant what it must hide.
func (s *settings) checkOwnFiles() error {
	var spellings []string
	for _, file := range s.hidden {
		if info, err := os.Stat(file); err == nil && isLinkedSecret(info) {
			return fmt.Errorf("%s has another hard link, through which a command could read it; replace it with a copy", file)
		}
		spellings = append(spellings, placeAndTarget(file)...)
	}
	checked := map[string]bool{"": true}
	for _, r := range s.Rules.Rules() {
		for _, root := range slices.Concat([]string{r.Workspace}, r.Sandbox.Read, r.Sandbox.Write) {
			if checked[root] {
				continue
			}
			checked[root] = true
			resolved := resolve(root)
			for _, file := range spellings {
				if isWithin(file, resolved) || isWithin(resolved, file) {
					return r.At.Errorf("rule %s lets its commands reach %s, and so the guard's own %s; keep the two apart", policy.Show(r.Name), root, file)
				}
			}
		}
	}
	return nil
}

func (s *settings) checkSocket() error {
	if s.Socket == "" {
		return nil
	}
	places := placeAndTarget(s.Socket)
	for _, r := range s.Rules.Rules() {
		for _, root := range append([]string{r.Workspace}, r.Sandbox.Write...) {
			if root != "" && slices.ContainsFunc(places, func(place string) bool { return isWithin(place, root) }) {
				return r.At.Errorf("rule %s lets its commands write %s, and so replace the guard's socket; move the socket out of it", policy.Show(r.Name), root)
			}
		}
	}
	return nil
}

func isLinkedSecret(info os.FileInfo) bool {
	return info.Mode().IsRegular() && info.Mode().Perm()&0o004 == 0 && info.Sys().(*syscall.Stat_t).Nlink > 1
}

// placeAndTarget returns where a file is and, as a command that can replace a link on the way to it
// can swap the file, where each such link is.
func placeAndTarget(path string) []string {
	places := []string{resolve(path)}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			places = append(places, filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	return places
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func isWithin(path, root string) bool {
	return path == root || strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/")
}

// prepareScratch chooses where commands get their private directories. That is in the state directory,
// unless a root guard's commands, which run under other uids, could not get there.
func prepareScratch(stateDir string) (string, error) {
	if os.Geteuid() != 0 {
		return filepath.Join(stateDir, "scratch"), nil
	}
	for dir := filepath.Dir(resolve(stateDir)); dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm()&0o001 == 0 {
			return filepath.Join("/var/tmp", "genesisguard-"+signed.Digest([]byte(resolve(stateDir)))[:16]), nil
		}
	}
	info, err := os.Stat(stateDir)
	if err != nil {
		return "", err
	}
	return filepath.Join(stateDir, "scratch"), os.Chmod(stateDir, info.Mode().Perm()|0o011)
}
