package generate

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/format/suite"
)

const ledgerVersion = 1

// ledger remembers what was generated, so that an edit can be told from it, a
// deletion included.
type ledger struct {
	Version int               `json:"version"`
	Files   map[string]record `json:"files"`
}

type record struct {
	Hash      string   `json:"sha256"` // of the file when it last held no edits
	Scenarios []string `json:"scenarios"`
	// Next is the hash of what was about to be written when a run ended.
	Next string `json:"next,omitempty"`
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// readLedger returns that of a directory, which is empty if there is none.
func readLedger(dir string) (ledger, error) {
	l := ledger{Version: ledgerVersion, Files: map[string]record{}}
	path := filepath.Join(dir, suite.LedgerFile)
	data, err := file.ReadText(path, file.MaxData)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return l, err
	}
	err = json.Unmarshal(data, &l)
	switch {
	case l.Version > ledgerVersion:
		return l, file.Newer(path, l.Version, ledgerVersion)
	case err != nil || l.Files == nil:
		return l, fmt.Errorf("%s is damaged; restore it, or delete it, after which every file counts as edited", path)
	}
	return l, nil
}

func (l ledger) write(dir string) error {
	return file.Write(filepath.Join(dir, suite.LedgerFile), jsonval.Indent(jsonval.Of(jsonval.Marshal(l))))
}

// announce records a file before it is written, so that it is known as generated however the run ends.
func (l ledger) announce(dir, name string, old []byte, next string) error {
	entry := l.Files[name]
	if hash(old) == entry.Next {
		entry.Hash = entry.Next
	}
	entry.Next = next
	l.Files[name] = entry
	return l.write(dir)
}
