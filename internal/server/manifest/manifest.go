// Package manifest guesses the command of a project's server from its package.json,
// pyproject.toml or the like. It only reads.
package manifest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/server/address"
)

// Guess is a command that may start a server on stdio, in the project's folder.
type Guess struct {
	Command []string
	// Source is the manifest that suggests it.
	Source string
	// Obstacle says what must be done before the command can work, or is empty.
	Obstacle string

	// usesMCP is set if the project depends on a library for MCP, or the file imports one.
	usesMCP bool
}

// Find returns the guesses for the project in a folder. Those without a sign of MCP count only
// if there are no others. The error is that of manifests which do not load.
func Find(folder string) ([]Guess, error) {
	p := &project{folder: folder}
	guesses := slices.Concat(p.python(), p.node())
	if slices.ContainsFunc(guesses, func(g Guess) bool { return g.usesMCP }) {
		guesses = slices.DeleteFunc(guesses, func(g Guess) bool { return !g.usesMCP })
	}
	return guesses, p.err
}

type project struct {
	folder string
	err    error
}

func (p *project) path(name string) string { return filepath.Join(p.folder, name) }

func (p *project) has(name string) bool {
	info, err := os.Stat(p.path(name))
	return err == nil && !info.IsDir()
}

// read returns a manifest, or nil if there is none.
func (p *project) read(name string) *jsonval.Object {
	if !p.has(name) {
		return nil
	}
	doc, err := address.ReadConfig(p.path(name))
	p.err = errors.Join(p.err, err)
	return jsonval.AsObject(doc)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

var serverName = text.Pattern(`(?i)mcp|serve`)

// likelyServers returns the names of those commands that sound like a server's, or else of all.
// A command's value says what it runs.
func likelyServers(commands *jsonval.Object) []string {
	var all, likely []string
	for name, value := range commands.All() {
		target, ok := value.(string)
		if !ok {
			continue
		}
		all = append(all, name)
		if serverName().MatchString(name + " " + target) {
			likely = append(likely, name)
		}
	}
	if likely == nil {
		return all
	}
	return likely
}
