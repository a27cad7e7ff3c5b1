// Package source reads the files that people write, with the position of every
// value, and writes files so that a crash never leaves half of one.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcprove/mcprove/internal/jsonval"
	"github.com/mcprove/mcprove/scenario"
)

// The limits on files, as docs/formats.md states them.
const (
	MaxWritten  = 16 << 20  // a file that people write
	MaxData     = 512 << 20 // a JSON file that a program wrote
	maxDepth    = 200
	maxExpanded = 64 << 20 // a YAML file once its aliases are expanded
)

// ReadText returns a file as UTF-8 with plain newlines, however it was saved.
func ReadText(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer func() { _ = f.Close() }()
	tooLarge := func() error {
		return Errorf(scenario.Place{File: path}, "larger than the limit of %d MiB; split it", limit>>20)
	}
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		if info.Size() > limit {
			return nil, tooLarge()
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, fileError(path, err)
	}
	if int64(data.Len()) > limit {
		return nil, tooLarge()
	}
	return decode(path, data.Bytes())
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func decode(path string, data []byte) ([]byte, error) {
	if len(data) >= 2 {
		order, wide := unicode.LittleEndian, data[0] == 0xFF && data[1] == 0xFE || data[0] != 0 && data[1] == 0
		if data[0] == 0xFE && data[1] == 0xFF || data[0] == 0 && data[1] != 0 {
			order, wide = unicode.BigEndian, true
		}
		if wide {
			data, _ = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data) // it replaces and never fails
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return data, nil
	}
	place := scenario.Place{File: path}
	for line := range bytes.Lines(data) {
		if place.Line++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return nil, Errorf(place, "not UTF-8 or UTF-16 text; save the file as UTF-8")
}

// Read returns the documents of a YAML or JSON file, less the empty ones.
func Read(path string) ([]*Node, error) {
	data, err := ReadText(path, MaxWritten)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Read for text in memory. A name that ends in .json selects JSON,
// where comments and trailing commas are allowed.
func Parse(name string, data []byte) ([]*Node, error) {
	f := &file{name: name, lines: strings.Split(string(data), "\n")}
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".json" || ext == ".jsonc" {
		return parseJSON(f, data)
	}
	return parseYAML(f, data)
}

// ReadValue returns the one value in a JSON or YAML file, without positions.
// It suits the large files that programs write.
func ReadValue(path string) (any, error) {
	data, err := ReadText(path, MaxData)
	if err != nil {
		return nil, err
	}
	v, err := jsonval.Parse(data)
	if err == nil {
		return v, nil
	}
	if len(data) > MaxWritten {
		return nil, fmt.Errorf("%s: not valid JSON: %w", path, err)
	}
	docs, err := Parse(path, data)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, fmt.Errorf("%s: the file is empty", path)
	case len(docs) > 1:
		return nil, Errorf(docs[1].Place(), "a second document starts here, and the file may hold only one")
	}
	return docs[0].JSON(), nil
}

// Newer is the refusal of a data file from a later release.
func Newer(path string, version, known int) error {
	return fmt.Errorf("%s has format version %d, and this mcprove reads up to version %d: upgrade mcprove", path, version, known)
}

// WriteFile replaces a file in one step and creates its folder. An existing
// file keeps its permissions, and a link is followed.
func WriteFile(path string, data []byte) error { return write(path, data, 0o644) }

// WritePrivate is WriteFile for a file that only its owner may read.
func WritePrivate(path string, data []byte) error { return write(path, data, 0o600) }

func write(path string, data []byte, mode fs.FileMode) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write %w", fileError(path, err))
		}
	}()
	target, dirMode := path, mode|mode>>2&0o111
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, mode) // such as /dev/stdout
		}
		if mode != 0o600 {
			mode = info.Mode().Perm()
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(target), dirMode); err != nil {
		return err
	}
	tmp, err := os.CreateTemp(filepath.Dir(target), ".mcprove-*.tmp")
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	if err = errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}
