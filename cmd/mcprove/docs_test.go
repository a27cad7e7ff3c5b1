package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestTutorial follows docs/tutorial.md: it writes each file that the page
// shows, runs each command, and holds the page to the output.
func TestTutorial(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	t.Parallel()
	const path = "../../docs/tutorial.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	bin, dir := t.TempDir(), t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../../examples/users").CombinedOutput(); err != nil {
		t.Fatalf("%s", out)
	}
	timeless := func(s string) string { return elapsed.ReplaceAllString(s, "${1}TIME${3}") }
	block := regexp.MustCompile("(?ms)^```(yaml\n# |console\n\\$ )(.*?)\n(.*?)^```")
	fresh := block.ReplaceAllStringFunc(string(page), func(text string) string {
		m := block.FindStringSubmatch(text)
		if strings.HasPrefix(m[1], "yaml") {
			if err := os.WriteFile(filepath.Join(dir, m[2]), []byte("# "+m[2]+"\n"+m[3]), 0o644); err != nil {
				t.Fatal(err)
			}
			return text
		}
		cmd := exec.Command("sh", "-c", m[2])
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + bin}
		out, _ := cmd.CombinedOutput() // some commands are meant to fail
		if timeless(string(out)) == timeless(m[3]) {
			return text
		} else if !*update {
			t.Errorf("%s prints:\n%s", m[2], out)
		}
		return "```" + m[1] + m[2] + "\n" + string(out) + "```"
	})
	if *update {
		_ = os.WriteFile(path, []byte(fresh), 0o644)
	}
}

// TestExample runs the README's first command.
func TestExample(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("mcprove", "run", "examples/users", "--offline")
	cmd.Dir = "../.."
	out, err := cmd.Output()
	readme, _ := os.ReadFile("../../README.md")
	for line := range strings.Lines(string(out)) {
		if start, _, _ := strings.Cut(strings.TrimSpace(line), " in "); !strings.Contains(string(readme), start) {
			t.Errorf("the README lacks: %s", line)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}
