package scratch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/base/file"
)

// copyFixture fills a folder so that no write in it can reach the fixture, or
// anything else that the next scenario would see.
func copyFixture(fixture, to string) error {
	info, err := os.Stat(fixture)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no such folder")
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errors.New("it is no folder; name the folder that holds it")
	}
	return copyTree(file.RealPath(fixture), to, []string{to})
}

// copyTree copies a file or a folder, given by its real path. open holds the
// folders whose copying has led here, which it must not contain.
func copyTree(from, to string, open []string) error {
	if i := slices.IndexFunc(open, func(folder string) bool { return file.Within(folder, from) }); i >= 0 {
		return fmt.Errorf("%s holds %s, so the copy would not end", from, open[i])
	}
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := filepath.Rel(from, path) // the walk has joined them
		copied := filepath.Join(to, rel)
		switch {
		case entry.IsDir():
			return os.MkdirAll(copied, 0o777)
		case entry.Type().IsRegular():
			return copyFile(path, copied)
		case entry.Type()&fs.ModeSymlink == 0:
			return fmt.Errorf("%s is neither a file nor a folder", path)
		}
		target, err := linkTarget(path)
		if err != nil {
			return err
		}
		if !file.Within(target, from) { // what it leads to takes its place
			return copyTree(target, copied, append(slices.Clip(open), from))
		}
		rel, _ = filepath.Rel(filepath.Dir(path), target) // both are absolute
		return os.Symlink(rel, copied)
	})
}

// linkTarget returns the absolute path to which a link leads, even if nothing is there.
func linkTarget(link string) (string, error) {
	if target, err := filepath.EvalSymlinks(link); err == nil {
		return target, nil
	}
	target, err := os.Readlink(link)
	if err != nil || filepath.IsAbs(target) {
		return target, err
	}
	return filepath.Join(filepath.Dir(link), target), nil
}

// copyFile keeps the permissions and the time, as a server may report both.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
