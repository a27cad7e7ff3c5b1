package address

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/mcprove/mcprove/internal/base/text"
)

var (
	scheme   = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`)
	hostPort = regexp.MustCompile(`^[\w.-]+:\d+(/\S*)?$`)
	fileName = regexp.MustCompile(`(?i)^(.*\.(?:jsonc?|ya?ml|toml))(?:#(.*))?$`) // a path, and a server in it
)

// parseAddress sets Command, URL or File from Address, unless t already names a server.
func (t *Target) parseAddress() error {
	switch {
	case t.Dial != nil || len(t.Command) > 0:
		return nil
	case t.Address == "":
		return errNoServer
	case scheme.MatchString(t.Address):
		return t.parseURL(t.Address)
	case hostPort.MatchString(t.Address):
		return fmt.Errorf("the server address needs a scheme: http://%s", t.Address)
	case t.namesFile():
		m := fileName.FindStringSubmatch(t.Address)
		return t.readFile(t.path(m[1]), m[2])
	}
	return t.parseCommand(t.Address)
}

// path resolves a file's name against the home directory or the server's.
func (t *Target) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(t.Dir, name)
}

// namesFile tells "my tools.json" from "node server.js config.json".
func (t *Target) namesFile() bool {
	m := fileName.FindStringSubmatch(t.Address)
	if m == nil {
		return false
	}
	_, err := os.Stat(t.path(m[1]))
	return err == nil || !strings.ContainsAny(m[1], " \t")
}

// parseURL reads an address that matches scheme.
func (t *Target) parseURL(address string) error {
	t.Secrets.AddURL(address)
	name := strings.ToLower(scheme.FindStringSubmatch(address)[1])
	rest := address[len(name)+len("://"):]
	switch name {
	case Stdio:
		return t.parseStdio(rest)
	case "http", "https":
	case Streamable, SSE:
		t.Transport = cmp.Or(t.Transport, name)
		name = "http"
	default:
		return fmt.Errorf("unknown scheme %s://; use http, https, sse, streamable-http or stdio", name)
	}
	t.writtenURL = name + "://" + rest
	u, err := url.Parse(withPort(t.writtenURL, "0"))
	if err != nil || u.Hostname() == "" {
		return fmt.Errorf("%s is not a valid URL; it should look like http://localhost:3000/mcp",
			t.Secrets.Redact(address))
	}
	t.URL = u
	return nil
}

// parseStdio reads mcptest's stdio://node?args=a,b and stdio:///usr/bin/python?args=-m,pkg.
func (t *Target) parseStdio(rest string) error {
	command, query, _ := strings.Cut(rest, "?")
	command = unescape(command)
	if runtime.GOOS == "windows" && len(command) > 2 && command[0] == '/' && command[2] == ':' {
		command = command[1:]
	}
	t.Command = []string{strings.TrimSuffix(command, "/")}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if key != "args" && pair != "" {
			return fmt.Errorf("a stdio:// address takes only args=, not %q; write %%26 for an & inside an argument",
				key)
		}
		value = unescape(strings.ReplaceAll(value, "+", " "))
		if value != "" {
			t.Command = append(t.Command, strings.Split(value, ",")...)
		}
	}
	return nil
}

var escapes = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)

// unescape decodes as a browser does: a stray % stands for itself.
func unescape(s string) string {
	return escapes.ReplaceAllStringFunc(s, func(run string) string {
		decoded, _ := url.PathUnescape(run) // the pattern admits only valid ones
		return decoded
	})
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// parseCommand splits a line as a shell would, with its leading KEY=VALUE words as variables.
func (t *Target) parseCommand(line string) error {
	info, err := os.Stat(t.path(line))
	isFile := err == nil && !info.IsDir()
	if isFile && strings.ContainsAny(line, `/\`) && !strings.HasPrefix(line, "~") {
		t.Command = []string{line} // a path with spaces
		return nil
	}
	if runtime.GOOS == "windows" {
		line = keepBackslashes(line)
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	if err != nil || parser.Position >= 0 {
		return errors.New(`the server's command has an unclosed quote, or shell syntax such as | & ; > ( ); ` +
			`mcprove starts no shell, so write sh -c '…' for that`)
	}
	var env []string
	for len(words) > 0 && assignment.MatchString(words[0]) {
		env = append(env, words[0])
		words = words[1:]
	}
	t.Command = append([]string{}, words...) // never nil, so that validate sees an empty command
	t.Env = append(env, t.Env...)            // of two values the later wins
	for i, word := range t.Command {
		if strings.HasPrefix(word, "~/") {
			t.Command[i] = t.path(word)
		}
	}
	return nil
}

var quotedOrBackslash = text.Pattern(`'[^']*'|"[^"]*"|\\`)

// keepBackslashes escapes those of a Windows path. In single quotes they stand for themselves already.
func keepBackslashes(line string) string {
	return quotedOrBackslash().ReplaceAllStringFunc(line, func(part string) string {
		if part[0] == '\'' {
			return part
		}
		return strings.ReplaceAll(part, `\`, `\\`)
	})
}
