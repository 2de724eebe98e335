package rule

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const maxRuleFile = 16 << 20

// Disk is the real file system. Programs are looked up in the absolute directories of searchPath, a value of PATH.
func Disk(searchPath string) Files {
	return disk(filepath.SplitList(searchPath))
}

type disk []string

func (disk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

func (disk) Readlink(path string) (string, error) { return os.Readlink(path) }

func (d disk) LookPath(name string) string {
	for _, dir := range d {
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && isProgram(info) {
			return path
		}
	}
	return ""
}

func (disk) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRuleFile+1))
	if len(data) > maxRuleFile {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", path, maxRuleFile>>20)
	}
	return data, err
}
