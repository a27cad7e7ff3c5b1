package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// loadCases returns the name and the arguments of each case in a file, or the problems.
func loadCases(t *testing.T, name, content string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	template := `{name: s, cases: ` + name + `, tools: [{name: t, arguments: {v: ["${vars.a}", "${vars.b}"]}}]}`
	for path, data := range map[string]string{"s.yaml": template, name: content} {
		if err := os.WriteFile(filepath.Clean(path), []byte(data), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	scenarios, err := Load(".")
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, s := range scenarios {
		lines = append(lines, fmt.Sprintf("%s %s", s.Name, s.Steps[0].Arguments))
	}
	return strings.Join(lines, "\n")
}

func TestCaseFilesAsSpreadsheetsSaveThem(t *testing.T) {
	const want = `s [a=1.5, b=x, y] {"v":[1.5,"x, y"]}` + "\n" + `s [a=true, b=007] {"v":[true,"007"]}`
	for _, c := range [][2]string{
		{"c.csv", "a,b\n1.5,\"x, y\"\ntrue,007\n"},
		{"c.csv", "\ufeffsep=;\r\nMy cases;;\r\n;;\r\nB;a;\r\nx, y;1.5;\r\n;;\r\n007;TRUE;"},
		{"c.csv", "\"a\", \"b\", note\n1.5, \"x, y\", one\ntrue , 007 , two\n"},
		{"c.tsv", "\ta\tb\n\t1.5\tx, y\n\ta\tb\n\ttrue\t007\n"},
		{"c.jsonl", `{"a": 1.5, "b": "x, y"}` + "\n\n" + `{"b": "007", "a": true}`},
	} {
		if got := loadCases(t, c[0], c[1]); got != want {
			t.Errorf("%q gave\n%s", c[1], got)
		}
	}
}

func TestCellsAndFaultsOfCaseFiles(t *testing.T) {
	for _, c := range [][3]string{
		{"c.csv", "a:text,b\n12,\n", `s [a="12", b=""] {"v":["12",""]}`},
		{"c.csv", "a,b\n9007199254740993,[null]\n", `{"v":[9007199254740993,[null]]}`},
		{"c.csv", "a,b\n\" x\",\"\"\"q\"\"\"\n", `{"v":[" x","\"q\""]}`},
		{"c.csv", "a, b\n x , \" y \"\n", `{"v":["x"," y "]}`},
		{"c.csv", "a,b\n x,y\n", `c.csv:2: the spaces around the cell in the column "a" could be padding or text`},
		{"c.csv", "a:text,b\n12 ,y\n", `c.csv:2: the spaces around the cell`},
		{"c.csv", "a,b,c\n 1 , TRUE, unused \n", `{"v":[1,true]}`},
		{"c.csv", "a,b\n\" 1\",\" true\"\n", `{"v":[" 1"," true"]}`},
		{"c.csv", "A:TEXT,B\n12,3\n", `{"v":["12",3]}`},
		{"c.csv", "a,b\n\"1\",\"true\"\n", `{"v":[1,true]}`},
		{"c.csv", "a,b\n1,\"90210\"\n", `c.csv:2: the cell in the column "b" could be text or a number`},
		{"c.csv", "a,b:text\n1,\"90210\"\n", `{"v":[1,"90210"]}`},
		{"c.csv", "a,b\n\"x\ny\",\"[1, 2]\"\n1,\"[3, 4]\"\n", `{"v":[1,[3,4]]}`},
		{"c.csv", "a,b\n,kg\nx,1\ny,2\n", "c.csv:2: this row could hold units or a case"},
		{"c.csv", "a,b:text\n,kg\nx,1\n", `{"v":["","kg"]}`},
		{"c.csv", "a,b\nnone,kg\nx,1\ny,2\n", `{"v":["none","kg"]}`},
		{"c.csv", "a,b\nx,1\n,kg\n", `{"v":["","kg"]}`},
		{"c.csv", "a,b\n,007\nx,1\n", `{"v":["","007"]}`},
		{"c.csv", "a;b\n1,5;x\n", `c.csv:2: "1,5" in the column "a" can be read in more than one way`},
		{"c.csv", "a;b\n1.500;x\n", `c.csv:2: "1.500" in the column "a"`},
		{"c.csv", "a,c\n1,2\n", `c.csv:1: the header has no column "b"`},
		{"c.csv", "a,b,a\n1,2,3\n", `c.csv:1: the column "a" is there twice`},
		{"c.csv", "1,2\na,b\n3,4\n", "c.csv:1: this row stands above the header on line 2"},
		{"c.csv", "a,b\n1,x,y\n", "c.csv:2: this row has 3 cells, and the header has 2"},
		{"c.csv", "a,b\n1,2\nTotal\n", "c.csv:3: this row has 1 cell,"},
		{"c.csv", "a,b\n1,\"x\n2,y\n", "c.csv:2: not valid CSV"},
		{"c.csv", "a,b\n1,2\n1,2\n", "c.csv:3: this case would have the same name as the one at c.csv:2"},
		{"c.csv", "a,b,c\n1,2,3\nTotal,2,\n", "c.csv:3: this row could be a total or a case"},
		{"c.csv", "a,b\n", "s.yaml:1:18: there are no cases"},
		{"c.jsonl", `{"a": 1}`, "c.jsonl:1: this case has no value for ${vars.b}"},
		{"c.jsonl", "\n[1]", "c.jsonl:2: expected a case, not a JSON array"},
		{"c.txt", "", "s.yaml:1:18: expected a list of cases, or a file that ends in .csv"},
	} {
		if got := loadCases(t, c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%q gave\n%s\nwant %s", c[1], got, c[2])
		}
	}
}

func TestCasesReachEveryPart(t *testing.T) {
	scenarios, err := Parse("s.yaml", []byte(`
name: s
cases: [{a: x}]
headers: {X-Tenant: "${vars.a}"}
setup: [{name: "${vars.a}", save: {id: {match: "(${vars.a})"}}}]
tools: [{file: "${vars.a}/${vars.id}/${env.HOME}/${a}"}]
teardown: [{name: t, meta: {m: "${vars.a}"}}]
`))
	if err != nil {
		t.Fatal(err)
	}
	s := scenarios[0]
	got := fmt.Sprintf("%s %s %s %s %s",
		*s.Headers["X-Tenant"], s.Setup[0].Tool, s.Setup[0].Save[0].Match, s.Steps[0].File, s.Teardown[0].Meta)
	if want := `x x (x) x/${vars.id}/${env.HOME}/${a} {"m":"x"}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAValueThatIsUsedAsASecretIsInNoName(t *testing.T) {
	const sends = `tools: [{name: t, arguments: {password: "${vars.pw}", n: "${vars.n}"}}]`
	for written, want := range map[string]string{
		"name: s\n" + sends:            "s [n=1, pw=[redacted]]",
		"name: s ${vars.pw}\n" + sends: "s [redacted]",
		`name: s
headers: {Authorization: "Bearer ${vars.pw}"}
tools: [{name: t}]`: "s [pw=[redacted]]",
		`name: s
prompt: log in
expect: {tool: t, params: {password: "${vars.pw}"}}`: "s [pw=[redacted]]",
	} {
		scenarios, err := Parse("s.yaml", []byte("cases: [{pw: hunter2hunter2, n: 1}]\n"+written))
		if err != nil {
			t.Fatal(err)
		}
		if got := scenarios[0].Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	_, err := Parse("s.yaml", []byte("name: s\ncases: [{pw: hunter2hunter2, n: 1}, {pw: swordfish99, n: 1}]\n"+sends))
	if err == nil || !strings.Contains(err.Error(), "the same name") {
		t.Errorf("two cases that would share golden files gave %v", err)
	}
}
