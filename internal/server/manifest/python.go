package manifest

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
)

const (
	pyprojectFile    = "pyproject.toml"
	requirementsFile = "requirements.txt"
	fastmcpFile      = "fastmcp.json"
)

var (
	// pythonLibrary finds a requirement at the start of a line, or of a string in JSON.
	pythonLibrary = text.Pattern(`(?im)(^\s*|")(fast)?mcp(\s*["\[<>=!~@;(#]|\s*$)`)
	entryPoint    = text.Pattern(`^\s*([\pL\d_.]+)\s*:\s*([\pL\d_]+)\s*$`)
	serverObject  = text.Pattern(`(?m)^([ \t]*)(\w+)(?:\s*:[^=\n]+)?\s*=\s*(?:[\w.]+\.)?(FastMCP|MCPServer|Server)[(.\[]`)
	libraryImport = text.Pattern(`(?m)^\s*(?:from|import) (fastmcp|mcp)\b`)
	mainGuard     = text.Pattern(`(?m)^if __name__ == ["']__main__["']`)
	httpTransport = text.Pattern(`run\((transport=)?["'](http|sse|streamable-http)["']`)
)

func (p *project) python() []Guess {
	if p.read(fastmcpFile).Has("source") {
		command := append(p.pythonProgram("fastmcp"), "run", fastmcpFile, "--transport", "stdio")
		return []Guess{{Command: command, Source: fastmcpFile, usesMCP: true}}
	}
	doc := p.read(pyprojectFile)
	standard, poetry := doc.Obj("project"), doc.Obj("tool").Obj("poetry")
	declared := jsonval.Marshal([]any{
		standard.Get("dependencies"), standard.Get("optional-dependencies"), poetry.Get("dependencies"),
	})
	requirements, _ := file.ReadText(p.path(requirementsFile), file.MaxWritten) // most projects have none
	usesMCP := pythonLibrary().Match(declared) || pythonLibrary().Match(requirements)

	var guesses []Guess
	scripts := cmp.Or(standard.Obj("scripts"), poetry.Obj("scripts"))
	for _, name := range likelyServers(scripts) {
		guess := p.script(name, scripts.Str(name))
		guess.usesMCP = usesMCP
		guesses = append(guesses, guess)
	}
	manifests := []string{pyprojectFile, requirementsFile, "setup.py", "setup.cfg", "Pipfile"}
	found := slices.IndexFunc(manifests, p.has)
	if found < 0 || usesMCP && guesses != nil {
		return guesses
	}
	for _, name := range p.pythonFiles() {
		if command := p.serverFile(name); command != nil {
			guesses = append(guesses, Guess{Command: command, Source: manifests[found], usesMCP: true})
		}
	}
	return guesses
}

// pythonProgram returns the words that run a program of the project's environment, which need not be active.
func (p *project) pythonProgram(name string) []string {
	for _, tool := range []string{"uv", "poetry"} {
		if p.has(tool+".lock") && onPath(tool) {
			return []string{tool, "run", name}
		}
	}
	for _, environment := range []string{".venv", "venv"} {
		program := environment + "/bin/" + name
		if runtime.GOOS == "windows" {
			program = environment + "/Scripts/" + name + ".exe"
		}
		if p.has(program) {
			return []string{program}
		}
	}
	if name == "python" && !onPath(name) {
		return []string{"python3"}
	}
	return []string{name}
}

// script runs one of the project's commands. Until the project is installed there is only its function.
func (p *project) script(name, target string) Guess {
	guess := Guess{Command: p.pythonProgram(name), Source: pyprojectFile}
	if guess.Command[0] != name || len(guess.Command) > 1 || onPath(name) {
		return guess
	}
	parts := entryPoint().FindStringSubmatch(target)
	if parts != nil {
		module := strings.ReplaceAll(parts[1], ".", "/")
		for _, root := range []string{".", "src"} {
			if p.has(path.Join(root, module+".py")) || p.has(path.Join(root, module, "__init__.py")) {
				guess.Command = p.interpret(root, "-c", "from "+parts[1]+" import "+parts[2]+"; "+parts[2]+"()")
				return guess
			}
		}
	}
	guess.Obstacle = name + ` is not installed; run "pip install -e ." first`
	return guess
}

// interpret returns the command that runs Python with the packages below root.
func (p *project) interpret(root string, args ...string) []string {
	command := append(p.pythonProgram("python"), args...)
	if root == "." {
		return command
	}
	return append([]string{"PYTHONPATH=" + root}, command...)
}

// maxDepth reaches the files of src/package/server.
const maxDepth = 3

// pythonFiles returns the project's own sources, with slashes.
func (p *project) pythonFiles() []string {
	others := []string{"test", "tests", "example", "examples", "docs", "build", "dist", "node_modules"}
	var names []string
	var walker file.Walker
	_ = walker.Walk(p.path("."), func(found string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(p.path("."), found)
		name = filepath.ToSlash(name)
		base := path.Base(name)
		switch {
		case name == ".":
		case err != nil, strings.HasPrefix(base, "."), strings.HasPrefix(base, "test_"), slices.Contains(others, base):
			return fs.SkipDir
		case entry.IsDir() && (strings.Count(name, "/") >= maxDepth || p.has(name+"/pyvenv.cfg")):
			return fs.SkipDir
		case entry.Type().IsRegular() && path.Ext(name) == ".py":
			names = append(names, name)
		}
		return nil
	})
	return names
}

// serverFile returns the command for a source that makes a server, and otherwise nil.
func (p *project) serverFile(name string) []string {
	code, _ := file.ReadText(p.path(name), file.MaxWritten) // one that cannot be read is no guess
	library := libraryImport().FindSubmatch(code)
	object := serverObject().FindSubmatch(code)
	if library == nil || object == nil {
		return nil
	}
	if mainGuard().Match(code) && !httpTransport().Match(code) {
		return p.runFile(name)
	}
	isGlobal, variable, class := len(object[1]) == 0, string(object[2]), string(object[3])
	if !isGlobal || class == "Server" {
		return nil
	}
	root, module := p.module(name)
	return p.interpret(root, "-c", "from "+module+" import "+variable+"; "+variable+".run()")
}

// runFile runs a file below the top as a module, so that it can import its package.
func (p *project) runFile(name string) []string {
	root, module := p.module(name)
	if !strings.Contains(module, ".") {
		return p.interpret(".", name)
	}
	return p.interpret(root, "-m", strings.TrimSuffix(module, ".__main__"))
}

// module returns the folder from which a file is imported, and its name there.
func (p *project) module(name string) (root, module string) {
	root = path.Dir(name)
	for root != "." && p.has(root+"/__init__.py") {
		root = path.Dir(root)
	}
	relative := strings.TrimSuffix(strings.TrimPrefix(name, root+"/"), ".py")
	return root, strings.ReplaceAll(relative, "/", ".")
}
