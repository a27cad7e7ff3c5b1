package file

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPollTime = 2 * time.Millisecond

var errLocked = errors.New("it is locked")

// Lock waits until no other goroutine or process holds the lock of a file or
// folder, which need not exist. All names of one path share a lock, and the
// system frees it when its process dies. It is not reentrant.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return await(ctx, func() (func(), error) { return tryLock(path) })
}

// LockBeside is Lock for a private file that processes with different temporary
// folders share. It creates the file's folder, and keeps the lock there.
func LockBeside(ctx context.Context, path string) (unlock func(), err error) {
	name := RealPath(path) + ".lock"
	err = os.MkdirAll(filepath.Dir(name), 0o700)
	if err == nil {
		unlock, err = await(ctx, func() (func(), error) { return tryLockFile(name) })
	}
	if err != nil && ctx.Err() == nil {
		return nil, &WriteError{path, err}
	}
	return unlock, err
}

func await(ctx context.Context, try func() (unlock func(), err error)) (unlock func(), err error) {
	for {
		unlock, err := try()
		if !errors.Is(err, errLocked) {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPollTime):
		}
	}
}

// tryLock locks a file in the temporary folder: the path itself is replaced by
// each write, and a file beside it could end up in version control.
func tryLock(path string) (unlock func(), err error) {
	name := fmt.Sprintf("mcprove-%d-%.12x.lock", os.Getuid(), sha256.Sum256([]byte(RealPath(path))))
	unlock, err = tryLockFile(filepath.Join(os.TempDir(), name))
	if err != nil && !errors.Is(err, errLocked) {
		return nil, &WriteError{path, errors.New("its lock needs a temporary folder: " + err.Error())}
	}
	return unlock, err
}

// tryLockFile locks a file that exists only while it is locked.
func tryLockFile(name string) (unlock func(), err error) {
	for {
		lock := flock.New(name)
		held, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !held {
			return nil, errLocked
		}
		// The last holder may have removed the file between our opening and locking it.
		locked, _ := lock.Stat()
		current, _ := os.Stat(lock.Path())
		if os.SameFile(locked, current) {
			return func() {
				_ = os.Remove(lock.Path()) // before unlocking, or it could be the next holder's
				_ = lock.Unlock()
			}, nil
		}
		_ = lock.Unlock()
	}
}
