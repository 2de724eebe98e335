package lease

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const (
	// Anything shorter turns up in ordinary output, where the place of each redaction would give it away.
	minSize = 6
	maxSize = 64 << 10
)

// Source says where a secret is kept: in exactly one of File, Env and Credential.
type Source struct {
	Name       string
	File       string // a path
	Env        string // a variable of the guard's
	Credential string // a name under $CREDENTIALS_DIRECTORY
	// Redact finds the parts of a structured secret that are secret by themselves: each match, or its groups.
	Redact []*regexp.Regexp
}

// Path returns the file that Read reads, or "" if there is none.
func (s Source) Path() string {
	if dir := os.Getenv("CREDENTIALS_DIRECTORY"); s.Credential != "" && dir != "" {
		return filepath.Join(dir, s.Credential)
	}
	return s.File
}

// Read reads the secret afresh. Its errors never hold the value.
func (s Source) Read() (Secret, error) {
	value, err := s.value()
	if err != nil {
		return Secret{}, fmt.Errorf("secret %s: %w", s.Name, err)
	}
	parts, err := s.parts(value)
	if err != nil {
		return Secret{}, fmt.Errorf("secret %s: %w", s.Name, err)
	}
	return Secret{name: s.Name, reveal: func() ([]byte, [][]byte) { return value, parts }}, nil
}

func (s Source) value() ([]byte, error) {
	switch {
	case s.File != "" && s.Env == "" && s.Credential == "":
		return readFile(s.File)
	case s.Env != "" && s.File == "" && s.Credential == "":
		value, ok := os.LookupEnv(s.Env)
		if !ok {
			return nil, fmt.Errorf("the guard has no variable %s; start it with one", s.Env)
		}
		return []byte(value), nil
	case s.Credential != "" && s.File == "" && s.Env == "":
		if strings.Contains(s.Credential, "/") {
			return nil, fmt.Errorf("the credential %q is a path; give its name alone", s.Credential)
		}
		if s.Path() == "" {
			return nil, fmt.Errorf("CREDENTIALS_DIRECTORY is not set; add LoadCredential=%s to the guard's unit", s.Credential)
		}
		return readFile(s.Path())
	}
	return nil, errors.New("give exactly one of file, env and credential")
}

func readFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a FIFO would wait
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; name the file that holds the secret", path)
	}
	return io.ReadAll(io.LimitReader(file, maxSize+1))
}

// parts returns what must be redacted: the value itself, then what the patterns find in it.
func (s Source) parts(value []byte) ([][]byte, error) {
	whole := bytes.TrimSpace(trimEditor(value))
	switch {
	case len(value) > maxSize:
		return nil, fmt.Errorf("it is larger than %d KiB; lease only the part that is secret", maxSize>>10)
	case len(whole) == 0:
		return nil, errors.New("it is empty; put its value in place")
	case len(whole) < minSize:
		return nil, fmt.Errorf("it is too short to redact; use one of at least %d bytes", minSize)
	}
	parts, size := [][]byte{whole}, 0
	for i, pattern := range s.Redact {
		before := len(parts)
		for _, groups := range pattern.FindAllSubmatch(trimEditor(value), -1) {
			if len(groups) > 1 {
				groups = groups[1:]
			}
			for _, group := range groups {
				if group = bytes.TrimSpace(group); len(group) >= minSize {
					parts, size = append(parts, group), size+len(group)
				} else if len(group) > 0 {
					return nil, fmt.Errorf("redact pattern %d finds a part too short to redact; each needs at least %d bytes", i+1, minSize)
				}
			}
		}
		if len(parts) == before {
			return nil, fmt.Errorf("redact pattern %d finds nothing in it; correct or remove the pattern", i+1)
		}
	}
	if size > maxSize {
		return nil, fmt.Errorf("its redact patterns find more than %d KiB together; narrow them", maxSize>>10)
	}
	return parts, nil
}
