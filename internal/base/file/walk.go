package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Walker visits the files and folders below a root. It is not safe for concurrent use.
type Walker struct {
	// FollowLinks makes a link count as what it leads to. A folder is then entered only
	// once, over all calls of Walk, so that a loop of links ends.
	FollowLinks bool

	entered map[string]bool // by real path
}

// Walk calls visit for root and all below it: a folder before its entries, and those in
// name order. A root that is a link is always followed.
//
// visit gets an error with a nil entry for a path that cannot be examined, and with the
// folder's entry, in a second call, for a folder that cannot be listed. It returns
// fs.SkipDir to leave a folder out. Any other error ends the walk.
func (w *Walker) Walk(root string, visit fs.WalkDirFunc) error {
	if w.entered == nil {
		w.entered = map[string]bool{}
	}
	info, err := os.Stat(root)
	if err != nil {
		return unlessSkip(visit(root, nil, err))
	}
	return w.walk(root, fs.FileInfoToDirEntry(info), visit)
}

func (w *Walker) walk(path string, entry fs.DirEntry, visit fs.WalkDirFunc) error {
	if err := visit(path, entry, nil); err != nil {
		return unlessSkip(err)
	}
	if !entry.IsDir() {
		return nil
	}
	if w.FollowLinks {
		folder := RealPath(path)
		if w.entered[folder] {
			return nil
		}
		w.entered[folder] = true
	}
	children, err := os.ReadDir(path)
	if err != nil {
		if err := visit(path, entry, err); err != nil {
			return unlessSkip(err)
		}
	}
	for _, child := range children {
		childPath := filepath.Join(path, child.Name())
		if w.FollowLinks && !child.Type().IsRegular() {
			err = w.Walk(childPath, visit)
		} else {
			err = w.walk(childPath, child, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unlessSkip(err error) error {
	if errors.Is(err, fs.SkipDir) {
		return nil
	}
	return err
}
