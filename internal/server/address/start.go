package address

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/mcprove/mcprove/internal/base/vars"
)

// The port of a server that we start is chosen anew for each start, so its
// settings hold PortReference until then.
const (
	PortVariable  = vars.Port
	PortReference = "${env." + PortVariable + "}"
)

// parseStart sets Start from StartLine.
func (t *Target) parseStart() error {
	if t.StartLine == "" {
		return nil
	}
	line := Target{Server: Server{Dir: t.Dir, Env: t.Env}}
	err := line.parseCommand(t.StartLine)
	t.Start = line.Command
	t.Env = line.Env
	return err
}

// shellPort matches an argument or a variable that only a shell would fill with the port.
var shellPort = regexp.MustCompile(`^(\S*[=:])?\$(` + PortVariable + `|\{` + PortVariable + `\})$`)

// Program returns the command that runs the server, over stdio or HTTP. It is
// nil for a server that we do not start.
func (t Target) Program() []string {
	if t.Start != nil {
		return t.Start
	}
	return t.Command
}

// stableURL returns the URL without a user, and before its port is chosen. It
// names the same server from one start to the next.
func (t Target) stableURL() string {
	bare, _ := url.Parse(withPort(t.writtenURL, "0")) // as Resolve has
	bare.User = nil
	if bare.Port() != "0" || !strings.Contains(t.writtenURL, PortReference) {
		return bare.String()
	}
	return strings.Replace(bare.String(), bare.Host, strings.TrimSuffix(bare.Host, "0")+PortReference, 1)
}

// HasFreePort reports whether the URL's port is chosen anew for each start.
func (t Target) HasFreePort() bool { return strings.Contains(t.stableURL(), PortReference) }

// AtPort returns the target of one start, with a port in place of PortReference.
func (t Target) AtPort(port string) Target {
	t.URL, _ = url.Parse(withPort(t.writtenURL, port)) // Resolve has parsed it with another number
	return t.filled(PortReference, PortVariable, port)
}

func withPort(s, port string) string { return strings.ReplaceAll(s, PortReference, port) }
