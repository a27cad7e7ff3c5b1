package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
)

// printf writes a result to stdout, without secrets or control characters.
func (a *app) printf(format string, args ...any) { safely(a.stdout, format, args...) }

// logf is printf for stderr, where progress, warnings and errors go.
func (a *app) logf(format string, args ...any) { safely(a.stderr, format, args...) }

func safely(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, secret.Printable(fmt.Sprintf(format, args...)))
}

// checkedWriter is stdout. It keeps its first error for the exit code, so that no
// command has to check what it prints.
type checkedWriter struct {
	stream io.Writer
	err    error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.stream.Write(data)
	if err != nil {
		err = &file.WriteError{Path: "stdout", Err: err}
		w.err = cmp.Or(w.err, err)
	}
	return n, err
}

// terminalOf returns a stream that is a terminal as a file, and otherwise nil.
func terminalOf(stream any) *os.File {
	if checked, ok := stream.(*checkedWriter); ok {
		stream = checked.stream
	}
	f, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return nil
	}
	return f
}

// terminalWidth returns the width of a stream that is a terminal, and otherwise 0.
func terminalWidth(stream any) int {
	f := terminalOf(stream)
	if f == nil {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// fancy reports whether a stream may get escape codes.
func fancy(stream any) bool {
	f := terminalOf(stream)
	return f != nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// document prints data for a program to read. Only a terminal gets it with escapes.
func (a *app) document(data []byte) error {
	if terminalWidth(a.stdout) > 0 {
		a.printf("%s", data)
		return nil
	}
	_, err := a.stdout.Write(data)
	return err
}

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.logf("warning: %s\n", warning)
	}
}

// paragraph prints a list with its remedy, unless it is empty.
func (a *app) paragraph(title string, items []string, remedy string) {
	if len(items) > 0 {
		a.printf("\n%s\n", text.Wrap(fmt.Sprintf("%s: %s.\n%s", title, text.Line(text.List(items, 50)), remedy), 110))
	}
}
