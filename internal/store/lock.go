package store

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sandpaper/internal/cell"
)

// Lock keeps other commands from writing to a run until unlock is called or the
// process ends. If another command has the run, Lock calls waiting, and waits.
func (s *Study) Lock(ctx context.Context, run cell.Name, waiting func()) (unlock func(), err error) {
	name := "build/." + string(run) + ".lock"
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o777); err != nil {
		return nil, unwritten(name, err)
	}
	lock := flock.New(s.path(name), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unwritten(name, err)
	}
	if !locked {
		waiting()
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return func() { _ = lock.Unlock() }, nil // exiting releases it in any case
}
