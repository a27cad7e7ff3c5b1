package drift

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
)

var headings = map[Class]string{
	Breaking:     "Breaking",
	Unclassified: "Not classified: judge these yourself",
	Selection:    "May change selection",
	Safe:         "Safe",
}

// A style is how a format marks things.
type style struct {
	escape                      func(string) string
	heading, subject, item, sub string
	deleted, inserted           string
}

var (
	terminal = style{
		escape:  text.Line,
		heading: "%s\n", subject: "  %s%s\n", item: "    %s\n", sub: "        %s\n",
		deleted: "[-%s-]", inserted: "{+%s+}",
	}
	markdown = style{
		escape:  text.Markdown,
		heading: "### %s\n\n", subject: "- **%s**%s\n", item: "  - %s\n", sub: "    - %s\n",
		deleted: "<del>%s</del>", inserted: "<ins>%s</ins>",
	}
)

// Terminal renders the report for people.
func (r *Report) Terminal() string { return r.changes(terminal) + r.summary(terminal) }

// Markdown renders the report for a pull request.
func (r *Report) Markdown() string {
	return "## mcprove diff\n\n" + strings.ReplaceAll(r.summary(markdown), "\n", "\n\n") + r.changes(markdown)
}

func (r *Report) changes(st style) string {
	var b strings.Builder
	for _, class := range classes {
		changes := r.of(class)
		if len(changes) == 0 {
			continue
		}
		fmt.Fprintf(&b, st.heading, fmt.Sprintf("%s (%d)", headings[class], len(changes)))
		for i, c := range changes {
			if len(c.Revisions) > 0 {
				c.Message += " (under " + strings.Join(c.Revisions, ", ") + ")"
			}
			if c.Pointer == "" { // it came or went as a whole
				fmt.Fprintf(&b, st.subject, st.escape(r.title(c)), ": "+st.escape(c.Message))
			} else {
				if i == 0 || r.title(changes[i-1]) != r.title(c) {
					fmt.Fprintf(&b, st.subject, st.escape(r.title(c)), "")
				}
				fmt.Fprintf(&b, st.item, st.escape(c.Pointer+": "+c.Message))
			}
			if c.Old != c.New {
				fmt.Fprintf(&b, st.sub, wordDiff(c.Old, c.New, st))
			}
			lastOfSubject := i+1 == len(changes) || r.title(changes[i+1]) != r.title(c)
			if lastOfSubject && len(c.Scenarios) > 0 {
				fmt.Fprintf(&b, st.item, st.escape("scenarios: "+text.List(c.Scenarios, 10)))
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}

func (r *Report) title(c Change) string {
	if c.Subject != "tool" {
		return strings.TrimSpace(c.Subject + " " + c.Name)
	}
	switch n := r.Tokens.Tools[c.Name]; {
	case n > 0:
		return fmt.Sprintf("%s (+%s)", c.Name, text.Count(n, "token"))
	case n < 0:
		return fmt.Sprintf("%s (-%s)", c.Name, text.Count(-n, "token"))
	}
	return c.Name
}

func (r *Report) summary(st style) string {
	s := ""
	for _, note := range r.Notes {
		s += "note: " + st.escape(note) + "\n"
	}
	counts := fmt.Sprintf("%d breaking, %d not classified, %d may change selection, %d safe.",
		len(r.of(Breaking)), len(r.of(Unclassified)), len(r.of(Selection)), len(r.of(Safe)))
	if len(r.Changes) == 0 {
		counts = "No changes."
	}
	return s + fmt.Sprintf("Tokens, estimated: %d to %d (%+d).\n%s\n",
		r.Tokens.Old, r.Tokens.New, r.Tokens.New-r.Tokens.Old, counts)
}
