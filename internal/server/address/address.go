// Package address turns the ways of naming a server into a way of reaching it.
package address

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
)

// Server is a server as the user named it. mcprove.Server documents the fields.
type Server struct {
	Address    string
	Command    []string
	Dial       func(context.Context) (mcp.Transport, error)
	Dir        string
	Env        []string
	InheritEnv bool
	Headers    map[string]string
	Transport  string
	Protocol   string

	// Start, or StartLine, is the command of an HTTP server that is to be started.
	// With it the address, the variables and the headers may hold PortReference.
	Start     []string
	StartLine string

	// Fixture is the folder whose contents the scratch folder starts with. The
	// commands, Dir, the variables and the headers may hold ScratchReference.
	Fixture     string
	KeepScratch bool

	// Secrets gets those of the address, the variables and the headers. Nil is the set of the process.
	Secrets *secret.Set
}

// Target is a resolved Server: exactly one of Command, URL, File and Dial is set.
// With a URL, Start may be set too.
type Target struct {
	Server
	URL  *url.URL // where the port is yet to be chosen, it is 0; see AtPort
	File string   // a description, with no server behind it

	writtenURL string
}

// The transports. For a URL, none means streamable HTTP and then SSE.
const (
	Stdio      = "stdio"
	Streamable = "streamable-http"
	SSE        = "sse"
)

// Protocols are the revisions of MCP that can be spoken, newest first.
var Protocols = []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// errNoServer is the error for a Server that names nothing.
var errNoServer = errors.New(`no server is named; pass --server "python server.py" or a URL, ` +
	`or run "mcprove init" to write mcprove.yaml`)

// String names the target for people, without secrets.
func (t Target) String() string {
	switch {
	case t.URL != nil:
		return t.Secrets.Redact(t.stableURL())
	case t.File != "":
		return t.File
	case t.Dial != nil:
		return "in process"
	}
	return text.Shell(t.Secrets.RedactArgs(t.Command)...)
}

// Resolve works out what s names, and registers the secrets in it.
func Resolve(s Server) (Target, error) {
	t := Target{Server: s}
	t.Address = strings.TrimSpace(s.Address)
	if s.Protocol != "" && !slices.Contains(Protocols, s.Protocol) {
		return t, fmt.Errorf("unknown protocol revision %q; use one of: %s", s.Protocol, strings.Join(Protocols, ", "))
	}
	var err error
	t.Transport, err = transport(s.Transport)
	if err != nil {
		return t, err
	}
	err = t.parseStart()
	if err == nil {
		err = t.parseAddress()
	}
	// Also after an error, whose message may quote them.
	t.Secrets.AddArgs(t.Command)
	t.Secrets.AddArgs(t.Start)
	for name, value := range t.Headers {
		t.Secrets.AddHeader(name, value)
	}
	if err != nil {
		return t, err
	}
	return t, t.validate()
}

func (t *Target) validate() error {
	switch {
	case t.Start != nil && t.URL == nil:
		return fmt.Errorf("a command to start needs the URL at which its server answers, and the server is %s; "+
			`write --server URL --start COMMAND, or "url" and "command" in the config`, t)
	case t.Start != nil && (len(t.Start) == 0 || t.Start[0] == ""):
		return errors.New("the command that starts the server is empty")
	case t.Start != nil && slices.ContainsFunc(slices.Concat(t.Start, t.Env), shellPort.MatchString):
		return fmt.Errorf("mcprove starts no shell, so nothing would fill in $%s; write %s", PortVariable, PortReference)
	case t.Command != nil && (len(t.Command) == 0 || t.Command[0] == ""):
		return errors.New("the server's command is empty")
	case t.Command != nil && cmp.Or(t.Transport, Stdio) != Stdio:
		return fmt.Errorf("the transport %s needs a URL, and the server is a command", t.Transport)
	case t.URL != nil && t.Transport == Stdio:
		return errors.New("the transport stdio needs a command, and the server is a URL")
	}
	return nil
}

// transport returns the transport for any of its common spellings, or "" for no choice.
func transport(name string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "", "auto":
		return "", nil
	case "stdio":
		return Stdio, nil
	case "http", "https", "streamablehttp":
		return Streamable, nil
	case "sse":
		return SSE, nil
	}
	return "", fmt.Errorf("unknown transport %q; use stdio, streamable-http or sse", name)
}
