// Package source reads YAML and JSON as people write them, with the position of
// every value, and writes YAML as they would.
package source

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// The limits on a document, as docs/formats.md states them.
const (
	maxDepth    = 200
	maxExpanded = 64 << 20 // a YAML file once its aliases are expanded
)

// Read returns the documents of a YAML or JSON file, less the empty ones.
func Read(path string) ([]*Node, error) {
	data, err := file.ReadText(path, file.MaxWritten)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Read for text in memory. A name that ends in .json selects JSON,
// where comments and trailing commas are allowed.
func Parse(name string, data []byte) ([]*Node, error) {
	f := &document{name: filepath.ToSlash(name), lines: strings.Split(string(data), "\n")}
	docs, err := parse(f, data)
	if err != nil {
		return nil, explainByPaste(f, data, err)
	}
	return docs, nil
}

func parse(f *document, data []byte) ([]*Node, error) {
	if ext := strings.ToLower(filepath.Ext(f.name)); ext == ".json" || ext == ".jsonc" {
		return parseJSON(f, data)
	}
	return parseYAML(f, data)
}

// ReadValue returns the one value in a JSON or YAML file, without positions.
// It suits the large files that programs write.
func ReadValue(path string) (any, error) {
	data, err := file.ReadText(path, file.MaxData)
	if err != nil {
		return nil, err
	}
	v, err := jsonval.Parse(data)
	if err == nil {
		return v, nil
	}
	// Only a file that a person could have written is parsed again, with positions.
	if len(data) > file.MaxWritten {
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
