package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"io/fs"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

//go:embed html
var assets embed.FS

// The policy lets the page run our script and style, and nothing else: it can
// make no request, whatever the run holds.
const (
	policy = `default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'`
	page   = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="` + policy + `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · mcprove</title>
<link rel="icon" href="data:,">
<style>%s</style>
<script>%s</script>
</head>
<body>
<pre id="plain">%s</pre>
<script id="data" type="application/json">%s</script>
</body>
</html>
`
)

// writeHTML writes one page that needs no other file. Its script draws the run, as
// far as the reader looks. Where scripts are blocked, as in Jenkins, the
// terminal report shows instead.
func writeHTML(w io.Writer, run *result.Run, o Options) error {
	plain, err := plainPage(run, o)
	if err != nil {
		return err
	}
	data, err := json.Marshal(pageDataOf(run, o)) // it escapes <
	if err != nil {
		return err
	}
	style := joinAssets("html/*.css")
	script := "(() => {\n'use strict';\n" + joinAssets("html/*.js") + "})();\n"
	_, err = fmt.Fprintf(w, page, sha(style), sha(script), Counts(run), style, script,
		html.EscapeString(plain), text.Inert(text.Safe(string(data))))
	return err
}

// plainPage returns the terminal report. Of a long one it keeps the failures, and the end with its digest.
func plainPage(run *result.Run, o Options) (string, error) {
	const start, end = 200_000, 10_000
	var b strings.Builder
	err := writeText(&b, run, Options{FailuresOnly: isLarge(run), RunFile: o.RunFile})
	report := b.String()
	if len(report) > start+end {
		_, last, _ := strings.Cut(report[len(report)-end:], "\n")
		report = text.Clip(report, start) + "\n\n" + last
	}
	return Counts(run) + "\n\n" + report, err
}

// joinAssets returns files in the order of their names, with the line ends that a browser sees and hashes.
func joinAssets(pattern string) string {
	var b strings.Builder
	names, _ := fs.Glob(assets, pattern) // the pattern is sound, and what it matches can be read
	for _, name := range names {
		data, _ := assets.ReadFile(name)
		b.WriteString(strings.ReplaceAll(string(data), "\r\n", "\n"))
	}
	return b.String()
}

func sha(s string) string {
	sum := sha256.Sum256([]byte(s))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
