package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// mappedAhead is address space and no memory. To map more, a commit would have to wait for every reader, such as a backup.
const mappedAhead = 16 << 30

// create builds the file aside and links it into place, so that an empty or half-made state file is
// always damage and never a first start that was cut off.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "new-*.db")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	db, err := bolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, name := range buckets {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), numberBytes(formatVersion))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a parent that we may not read is not one that we have just made
	}
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// openChecked looks at the file read-only first, so that one which is refused is left untouched.
func openChecked(path string) (db *bolt.DB, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = damaged(path, fmt.Errorf("%v", fault))
		}
	}()
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := inspect(path, info); err != nil {
		return nil, err
	}
	return bolt.Open(path, 0o600, &bolt.Options{
		// A child that was forked during the inspection holds its lock until it has executed its program.
		Timeout: time.Second, FreelistType: bolt.FreelistMapType, InitialMmapSize: int(info.Size() + mappedAhead),
	})
}

func damaged(path string, cause error) error {
	return fmt.Errorf("the state file %s is damaged (%w) and was left as it is; restore it from a backup, "+
		"or move it away to start without its budgets, holds and log", path, cause)
}
