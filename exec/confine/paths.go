package confine

import (
	"path/filepath"
	"strings"
)

// Holder returns the first of the roots that is the path or has it beneath, by spelling or after symlinks; else "".
func Holder(roots []string, path string) string {
	for _, root := range roots {
		if within(filepath.Clean(path), filepath.Clean(root)) || within(resolve(path), resolve(root)) {
			return root
		}
	}
	return ""
}

func within(path, root string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(root, "/")+"/")
}

func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
