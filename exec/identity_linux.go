package exec

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Identify returns the identity of a file that the os package has described. A directory keeps its identity
// when its entries change.
func Identify(info fs.FileInfo) FileID {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return FileID{}
	}
	if info.IsDir() {
		return FileID{Dev: stat.Dev, Ino: stat.Ino}
	}
	return FileID{Dev: stat.Dev, Ino: stat.Ino, Size: stat.Size, CtimeNs: stat.Ctim.Nano()}
}

func unchanged(path string, judged FileID) error {
	info, err := os.Stat(path)
	return compare(path, judged, info, err)
}

// openJudged opens a path, if it still leads to the file that was judged.
func openJudged(path string, flags int, judged FileID) (*os.File, error) {
	fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", path, err)
	}
	file := os.NewFile(uintptr(fd), path)
	info, err := file.Stat()
	if err := compare(path, judged, info, err); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func compare(path string, judged FileID, info fs.FileInfo, err error) error {
	if err != nil || Identify(info) != judged {
		return fmt.Errorf("%q has changed since it was judged; send the command again", path)
	}
	return nil
}

// replaceable reports whether anyone but root could make a path lead to another file.
func replaceable(path string) bool {
	for path != "/" {
		var stat syscall.Stat_t
		if syscall.Lstat(path, &stat) != nil || stat.Uid != 0 || stat.Mode&0o022 != 0 { // a link has every mode bit
			return true
		}
		path = filepath.Dir(path)
	}
	return false
}
