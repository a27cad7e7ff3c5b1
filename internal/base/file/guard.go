package file

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is a kind of file that a command writes.
type Kind struct {
	// Name completes "it is not", as in "an execution log".
	Name string
	// Matches reports whether an existing file is of the kind. It is nil where the
	// command reads the file first, and refuses any other itself.
	Matches func(path string) bool
}

// Output is a file or folder that a command may write.
type Output struct {
	// Flag is how the user named it. An empty Path stands for a flag that is not set.
	Flag, Path string
	Kind       Kind
	// Files makes the output a folder. It is a pattern for the names that are written there.
	Files string
	// Shared leaves locking, and finding out that it can be written, to each write:
	// several runs may add to it at once, and a run may have nothing to add.
	Shared bool
}

// Guard is the check before a command does any work. It refuses an output that
// would replace an input, another output or a file of another kind, that cannot
// be written, or that another run is writing. Until release is called, other
// runs are refused in turn.
func Guard(outputs []Output, inputs []string) (release func(), err error) {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(o Output) bool {
		return o.Path == "" || o.Files == "" && isStream(o.Path)
	})
	for _, o := range outputs {
		if err := o.check(inputs); err != nil {
			return nil, err
		}
	}
	if err := checkApart(outputs); err != nil {
		return nil, err
	}
	var unlocks []func()
	release = func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
	for _, o := range outputs {
		if o.Shared {
			continue
		}
		unlock, err := o.reserve()
		if err != nil {
			release()
			return nil, err
		}
		unlocks = append(unlocks, unlock)
	}
	return release, nil
}

// check looks at what is at the output's path now.
func (o Output) check(inputs []string) error {
	info, err := os.Stat(o.Path)
	exists := err == nil
	isInput := func(input string) bool { return input != "" && Same(input, o.Path) }
	switch {
	case o.Files != "" && exists && !info.IsDir():
		return fmt.Errorf("%s is a file; %s takes a directory", o.Path, o.Flag)
	case o.Files != "":
		return nil
	case exists && info.IsDir(), os.IsPathSeparator(o.Path[len(o.Path)-1]):
		return fmt.Errorf("%s needs a file, and %s is a directory", o.Flag, o.Path)
	case !exists:
		return nil
	case slices.ContainsFunc(inputs, isInput):
		return fmt.Errorf("%s would overwrite %s, which is being read; name another file", o.Flag, o.Path)
	case info.Size() > 0 && o.Kind.Matches != nil && !o.Kind.Matches(o.Path):
		return fmt.Errorf("%s would overwrite %s, which is not %s; name another file, or remove it",
			o.Flag, o.Path, o.Kind.Name)
	}
	return nil
}

func checkApart(outputs []Output) error {
	for i, a := range outputs {
		for _, b := range outputs[:i] {
			if a.takes(b) || b.takes(a) {
				return fmt.Errorf("%s %s and %s %s would overwrite each other; give each its own path",
					b.Flag, b.Path, a.Flag, a.Path)
			}
		}
	}
	return nil
}

// takes reports whether writing o needs the place of another output.
func (o Output) takes(other Output) bool {
	own, theirs := RealPath(o.Path), RealPath(other.Path)
	switch {
	case Same(own, theirs):
		return true
	case o.Files == "":
		return strings.HasPrefix(theirs, own+separator)
	}
	matches, _ := filepath.Match(o.Files, filepath.Base(theirs))
	return matches && filepath.Dir(theirs) == own
}

// reserve finds out that the output can be written, and locks it.
func (o Output) reserve() (unlock func(), err error) {
	folder := RealPath(o.Path)
	if o.Files == "" {
		folder = filepath.Dir(folder)
	}
	if err := canWriteIn(folder); err != nil {
		return nil, &WriteError{o.Path, err}
	}
	unlock, err = tryLock(o.Path)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another mcprove is writing %s; wait for it to end, or give %s another path", o.Path, o.Flag)
	}
	return unlock, err
}

// canWriteIn tries the folder, or the nearest one above it that exists.
func canWriteIn(folder string) error {
	if _, err := os.Lstat(folder); err != nil && filepath.Dir(folder) != folder {
		return canWriteIn(filepath.Dir(folder))
	}
	probe, err := os.CreateTemp(folder, tempPattern)
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
