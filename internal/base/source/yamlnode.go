package source

import (
	"go.yaml.in/yaml/v4"
)

// yamlWalker converts by the YAML 1.2 core schema, and makes the checks that the
// parser skips when it loads nodes. An alias shares its anchor's Node, so a
// file that would expand to gigabytes is measured without being expanded.
type yamlWalker struct {
	file    *document
	anchors map[*yaml.Node]*Node // only those that are complete
}

// nodeOverhead is what a node counts towards maxExpanded, beside its text.
const nodeOverhead = 16

func (w *yamlWalker) walk(y *yaml.Node, level int) (*Node, error) {
	n := &Node{file: w.file, line: y.Line, column: y.Column, size: len(y.Value) + nodeOverhead}
	if level > maxDepth {
		return nil, tooDeep(n.Place())
	}
	if y.Kind == yaml.AliasNode {
		if target := w.anchors[y.Alias]; target != nil {
			return target, nil
		}
		return nil, Errorf(n.Place(), "the alias *%s stands inside its own anchor", y.Value)
	}
	children := make([]*Node, len(y.Content))
	for i, item := range y.Content {
		child, err := w.walk(item, level+1)
		if err != nil {
			return nil, err
		}
		children[i] = child
		n.size += child.size
		n.depth = max(n.depth, child.depth+1)
		if n.size > maxExpanded {
			return nil, tooExpanded(n)
		}
	}
	var err error
	switch {
	case n.depth > maxDepth:
		err = tooDeep(n.Place())
	case y.Kind == yaml.SequenceNode:
		n.Kind = List
		n.Items = children
	case y.Kind == yaml.MappingNode:
		n.Kind = Map
		n.Fields, err = fields(y, children)
	default:
		n.Text = y.Value
		n.Value, err = scalar(y, n)
	}
	if y.Anchor != "" {
		w.anchors[y] = n
	}
	return n, err
}

func tooExpanded(n *Node) error {
	return Errorf(n.Place(), "with its aliases expanded, this is larger than the limit of %d MiB", maxExpanded>>20)
}

// fields pairs keys with values and applies merge keys, which never override.
func fields(y *yaml.Node, children []*Node) ([]Field, error) {
	isMerge := func(i int) bool { return y.Content[i].Value == "<<" && y.Content[i].Style == 0 }
	var own []Field
	for i := 0; i < len(children); i += 2 {
		if children[i].Kind != Scalar {
			return nil, Errorf(children[i].Place(), "a key must be text; put a value that starts with { or [ in quotes")
		}
		if key := y.Content[i]; key.Style == 0 && hasSwallowedSpace(key.Value) {
			return nil, Problems{{Place: children[i].Place(), Message: noBreakMessage, Hint: noBreakHint}}
		}
		if !isMerge(i) {
			own = append(own, Field{children[i], children[i+1]})
		}
	}
	if err := checkDuplicates(own); err != nil {
		return nil, err
	}
	if 2*len(own) == len(children) { // there is no merge key
		return own, nil
	}
	taken := map[string]bool{}
	for _, f := range own {
		taken[f.Key.Text] = true
	}
	var all []Field
	for i := 0; i < len(children); i += 2 {
		if !isMerge(i) {
			all = append(all, Field{children[i], children[i+1]})
			continue
		}
		for _, from := range children[i+1].Each() {
			if from.Kind != Map {
				return nil, Errorf(children[i].Place(), "<< merges maps, as in <<: *defaults")
			}
			for _, f := range from.Fields {
				if !taken[f.Key.Text] {
					taken[f.Key.Text] = true
					all = append(all, f)
				}
			}
		}
	}
	return all, nil
}
