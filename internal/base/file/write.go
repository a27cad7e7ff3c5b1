package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	publicMode  fs.FileMode = 0o644
	privateMode fs.FileMode = 0o600
)

const tempPattern = ".mcprove-*.tmp"

// Write replaces a file in one step and creates its folder. An existing
// file keeps its permissions, and a link is followed.
func Write(path string, data []byte) error { return write(path, data, publicMode) }

// WritePrivate is Write for a file that only its owner may read.
func WritePrivate(path string, data []byte) error { return write(path, data, privateMode) }

// WriteError says that an output could not be written.
type WriteError struct {
	Path string
	Err  error
}

func (e *WriteError) Error() string { return "cannot write " + fileError(e.Path, e.Err).Error() }

func (e *WriteError) Unwrap() error { return e.Err }

func write(path string, data []byte, mode fs.FileMode) (err error) {
	defer func() {
		if err != nil {
			err = &WriteError{path, err}
		}
	}()
	if stream := standardStream(path); stream != nil {
		_, err := stream.Write(data) // the shell may have sent it to a file, which must stay
		return err
	}
	dirMode := mode | (mode&0o444)>>2 // whoever may read the file may enter its folder
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, mode) // such as a pipe
		}
		if mode != privateMode {
			mode = info.Mode().Perm()
		}
	}
	target := RealPath(path)
	if err := os.MkdirAll(filepath.Dir(target), dirMode); err != nil {
		return err
	}
	return replace(target, data, mode)
}

// replace writes beside the target and then renames, which is atomic within one folder.
func replace(target string, data []byte, mode fs.FileMode) error {
	tmp, err := os.CreateTemp(filepath.Dir(target), tempPattern)
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	err = errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}
