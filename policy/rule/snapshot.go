package rule

import "io/fs"

// snapshot asks about each file once during a load, where a hundred rules name the same program and workspace.
type snapshot struct {
	Files
	entries  map[string]entryInfo
	programs map[string]string
}

type entryInfo struct {
	info fs.FileInfo
	err  error
}

func newSnapshot(files Files) snapshot {
	return snapshot{files, map[string]entryInfo{}, map[string]string{}}
}

func (s snapshot) Lstat(path string) (fs.FileInfo, error) {
	e, known := s.entries[path]
	if !known {
		e.info, e.err = s.Files.Lstat(path)
		s.entries[path] = e
	}
	return e.info, e.err
}

func (s snapshot) LookPath(name string) string {
	location, known := s.programs[name]
	if !known {
		location = s.Files.LookPath(name)
		s.programs[name] = location
	}
	return location
}
