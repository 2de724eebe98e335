package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/genesisguard/genesisguard/policy/signed"
)

// maxRecordBytes is room for the record of the longest command, with every byte of it escaped.
const maxRecordBytes = 32 << 20

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxRecordBytes+1))
	if len(text) > maxRecordBytes {
		return nil, fmt.Errorf("%s is larger than any signed record; check the path", path)
	}
	return text, err
}

func readRecord[Record any](path string, parse func([]byte) (*Record, error)) (*Record, error) {
	text, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	record, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func readGuardKeys(keysOrPaths []string) (keys []ed25519.PublicKey, err error) {
	for _, keyOrPath := range keysOrPaths {
		key, err := signed.ReadPublicKey(keyOrPath)
		if err != nil {
			return nil, fmt.Errorf("--guard-key: %w", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// checkWritable comes before a command runs, so that its evidence has somewhere to go. It leaves the file as it was.
func checkWritable(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_, missing := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("%w; name a file that can be written", err)
	}
	if missing != nil {
		defer os.Remove(path)
	}
	return file.Close()
}

// createFile never replaces a file.
func createFile(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists already and was left as it is; choose another name, or remove it", path)
	}
	if err != nil {
		return err
	}
	return fill(file, content)
}

// replaceFile shows a reader the old content or the new, and never a part. Where root writes into
// someone's directory, the file is theirs.
func replaceFile(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if dir, err := os.Stat(filepath.Dir(path)); err == nil && os.Geteuid() == 0 {
		owner := dir.Sys().(*syscall.Stat_t)
		_ = draft.Chown(int(owner.Uid), int(owner.Gid)) // it is readable either way
	}
	if err := errors.Join(draft.Chmod(0o644), fill(draft, content)); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
