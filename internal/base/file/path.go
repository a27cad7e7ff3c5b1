package file

import (
	"os"
	"path/filepath"
	"strings"
)

const separator = string(filepath.Separator)

// maxLinks ends a loop of links.
const maxLinks = 40

// RealPath returns the absolute name of a path without links, whether or not it exists.
func RealPath(path string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = here + separator + path // Join would take a ".." before the link that precedes it
	}
	return followLinks(path, maxLinks)
}

func followLinks(path string, linksLeft int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), separator))
	if folder == "" || name == "" {
		return path
	}
	folder = followLinks(folder, linksLeft)
	path = filepath.Join(folder, name)
	target, err := os.Readlink(path) // a link to what does not exist yet
	if err != nil || linksLeft == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = folder + separator + target
	}
	return followLinks(target, linksLeft-1)
}

// Same reports whether two paths name one file, which need not exist.
func Same(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB) || RealPath(a) == RealPath(b)
}

// Within reports whether a path is a folder or lies below it. It goes by the names, and follows no link.
func Within(path, folder string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// standardStream returns stdout or stderr for a link to it, such as /dev/stdout, and otherwise nil.
func standardStream(path string) *os.File {
	if own, err := os.Lstat(path); err != nil || own.Mode().IsRegular() {
		return nil
	}
	target, _ := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, _ := stream.Stat(); os.SameFile(info, target) {
			return stream
		}
	}
	return nil
}

// isStream reports whether writing to a path replaces nothing, as with a pipe or a device.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() && !info.IsDir() || standardStream(path) != nil)
}
