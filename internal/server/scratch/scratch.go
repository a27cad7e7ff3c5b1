// Package scratch makes the folder in which a server under test keeps its state.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/mcprove/mcprove/internal/base/file"
)

// Folder is a scratch folder.
type Folder struct {
	// Path is absolute, and has no links in it: servers report paths in that form.
	Path string
	keep bool
}

// unremoved holds each *Folder that is yet to be removed, for RemoveAll.
var unremoved sync.Map

// kept holds the path of each folder that is to outlast the program, for Kept.
var kept sync.Map

// New makes a folder with a copy of the fixture's contents, or an empty one.
// The caller must Close it.
func New(fixture string, keep bool) (*Folder, error) {
	path, err := os.MkdirTemp("", "mcprove-scratch-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w; name a writable folder in TMPDIR", err)
	}
	f := &Folder{Path: file.RealPath(path)}
	unremoved.Store(f, true)
	if fixture != "" {
		if err := copyFixture(fixture, f.Path); err != nil {
			f.Close()
			return nil, fmt.Errorf("cannot copy the fixture %s: %w", fixture, err)
		}
	}
	f.keep = keep
	if keep {
		kept.Store(f.Path, true)
	}
	return f, nil
}

// Close removes the folder, unless it is to be kept. It accepts nil.
func (f *Folder) Close() {
	if _, open := unremoved.LoadAndDelete(f); !open || f.keep {
		return
	}
	if os.RemoveAll(f.Path) == nil {
		return
	}
	_ = filepath.WalkDir(f.Path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the server has made it read-only
		}
		return nil
	})
	_ = os.RemoveAll(f.Path)
}

// RemoveAll closes every folder, for a program that is about to exit.
func RemoveAll() {
	unremoved.Range(func(f, _ any) bool {
		f.(*Folder).Close()
		return true
	})
}

// Kept returns the folders that will outlast the program, in name order.
func Kept() []string {
	var paths []string
	for path := range kept.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// maxFile is the size of the largest file that is read.
const maxFile = 64 << 20

// Read returns a file of the folder, named from there or by its full path. It
// leaves the folder neither by a name nor by a link.
func (f *Folder) Read(name string) ([]byte, error) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(f.Path, name)
	}
	if !filepath.IsLocal(name) {
		return nil, errors.New("it is outside the scratch folder")
	}
	path, err := filepath.EvalSymlinks(filepath.Join(f.Path, name))
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(path); {
	case !file.Within(path, f.Path):
		return nil, errors.New("it is a link to something outside the scratch folder")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a folder, or another thing that is no file")
	case info.Size() > maxFile:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFile>>20)
	}
	return os.ReadFile(path)
}

// Write makes or replaces a file of the folder. No name or link leads it outside.
func (f *Folder) Write(name string, content []byte) error {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(f.Path, name)
	}
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return root.WriteFile(name, content, 0o666)
}
