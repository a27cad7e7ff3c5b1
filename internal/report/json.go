package report

import (
	"encoding/json"
	"io"

	"github.com/mcprove/mcprove/result"
)

// JSON writes the run file.
func JSON(w io.Writer, run *result.Run, o Options) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	if o.Pretty {
		enc.SetIndent("", "  ")
	}
	return enc.Encode(run)
}
