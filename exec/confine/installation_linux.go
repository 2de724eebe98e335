package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// installation returns the directories that belong to a program: its virtual environment and the Python that that
// was made from, its prefix under pyenv, nvm or conda, or its node_modules.
func installation(program string) (dirs []string) {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil
	}
	if outer, _, found := strings.Cut(target, "/node_modules/"); found {
		dirs = append(dirs, outer+"/node_modules")
	}
	for _, bin := range []string{filepath.Dir(program), filepath.Dir(target), basePython(program)} {
		dirs = append(dirs, prefixDirs(bin)...)
	}
	return dirs
}

// prefixDirs never returns the prefix itself, which may be a project or ~/.local, with credentials in it.
func prefixDirs(bin string) (dirs []string) {
	prefix := filepath.Dir(bin)
	var names []string
	switch {
	case filepath.Base(bin) != "bin" || prefix == "/" || prefix == "/usr":
	case exists(prefix, "pyvenv.cfg"):
		names = []string{"bin", "lib", "lib64", "pyvenv.cfg"}
	case exists(prefix, "conda-meta"):
		names = []string{"bin", "lib", "lib64", "share", "ssl"}
	case exists(prefix, "lib/python3*", "lib/pypy3*", "lib/node_modules", "lib/ruby"):
		names = []string{"bin", "lib", "lib64"}
	}
	for _, name := range names {
		dirs = append(dirs, filepath.Join(prefix, name))
	}
	return dirs
}

// basePython returns the directory of the interpreter that a program's virtual environment was made from.
func basePython(program string) string {
	config, _ := os.ReadFile(filepath.Join(program, "../../pyvenv.cfg"))
	for line := range strings.Lines(string(config)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" && filepath.IsAbs(strings.TrimSpace(value)) {
			return filepath.Clean(strings.TrimSpace(value))
		}
	}
	return ""
}

func exists(dir string, patterns ...string) bool {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); found != nil {
			return true
		}
	}
	return false
}
