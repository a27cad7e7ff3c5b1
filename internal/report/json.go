package report

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

// writeJSON writes the run file.
func writeJSON(w io.Writer, run *result.Run, o Options) error {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if o.Pretty {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(run); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.Inert(text.Safe(b.String()))) // both write JSON's own escapes
	return err
}

// writeYAML writes the run file as YAML.
func writeYAML(w io.Writer, run *result.Run, _ Options) error {
	v, err := jsonval.From(run)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text.Inert(string(source.YAML(v))))
	return err
}
