package spill

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	tempPattern = "plumbline-spill-*"
	lockName    = "lock"
	// lockGrace keeps a folder whose maker has not had the time to lock it.
	lockGrace = 2 * time.Second
)

// Temp makes a Dir in the system's temporary folder, and returns the function that deletes it. It first deletes
// those that killed processes have left.
func Temp() (Dir, func() error, error) {
	left, _ := filepath.Glob(filepath.Join(os.TempDir(), tempPattern)) // the pattern is well formed
	for _, dir := range left {
		sweep(dir)
	}
	dir, err := os.MkdirTemp("", tempPattern)
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	return Dir(dir), func() error { return errors.Join(lock.Unlock(), os.RemoveAll(dir)) }, lock.Lock()
}

// sweep deletes a folder that nobody holds. Whatever stops it, such as another user's rights, is no concern of this run.
func sweep(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || time.Since(info.ModTime()) < lockGrace {
		return
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if free, _ := lock.TryLock(); free {
		_ = os.RemoveAll(dir)
		_ = lock.Unlock()
	}
}
