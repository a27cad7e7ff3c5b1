package patch

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
)

// An equal text is no proof: it may be a label, a key or another tool's
// description. A site counts only if the code around it names its tool or parameter.

// A prover knows all the sources, as a constant may be used far from where it is set.
type prover struct {
	files []*sourceFile
	edits []Edit
}

// proves reports whether the site is the description that its edit is about.
func (p prover) proves(s site) bool {
	f := s.file
	lit := f.literals[s.literal]
	if f.language == nil {
		return lit.role.describes && p.belongs(f, lit.role.owners, s.edit)
	}
	c := f.code()
	i := c.at(lit.start)
	switch {
	case i < 0:
		return false
	case f.language == golang && structTag.MatchString(lit.value):
		first, _ := c.item(i)
		return s.edit.Param != "" && s.edit.Param == fieldName(lit.value, c.word(first))
	case lit.value != s.edit.Old && isJSONObject(lit.value):
		inner := script.tokenize(lit.value, scanJSONWithKeys(lit.value))
		r := inner.roleAt(inner.at(s.start))
		first, _ := c.item(i)
		return r.describes && p.belongs(f, append(r.owners, c.owners(first)...), s.edit)
	}
	r := c.roleAt(i)
	if lit.docstring && s.edit.Param != "" && len(c.documented(i)) > 0 {
		// The entry that was matched is the parameter's, unless the whole text was.
		return s.start > 0 && p.isTool(f, r.owners[0], s.edit.Tool)
	}
	return r.describes && p.belongs(f, r.owners, s.edit) || r.constant != "" && p.onlyDescribes(f, r.constant, s.edit)
}

// belongs reports whether a description with these owners is the edit's.
func (p prover) belongs(f *sourceFile, owners []owner, e Edit) bool {
	if len(owners) == 0 {
		return false
	}
	if e.Param == "" {
		return p.isTool(f, owners[0], e.Tool)
	}
	if !p.names(f, owners[0], e.Param) {
		return false
	}
	// A schema may stand apart from its tool, but not inside another.
	named := slices.DeleteFunc(slices.Clone(owners[1:]), func(o owner) bool {
		return o.kind != statedName && o.kind != functionName || o.name == e.Param
	})
	return len(named) == 0 || slices.ContainsFunc(named, func(o owner) bool { return p.isTool(f, o, e.Tool) })
}

// names reports whether an owner has the name, as it is written or through a constant.
func (p prover) names(f *sourceFile, o owner, name string) bool {
	switch o.kind {
	case unknownName:
		return false
	case referredName:
		values := f.valuesOf(o.name)
		for _, other := range p.files {
			if len(values) == 0 && o.name != "name" && other.language == f.language {
				values = other.valuesOf(o.name)
			}
		}
		return slices.Equal(slices.Compact(values), []string{name})
	}
	return o.name == name
}

var notLetters = text.Pattern(`[^\pL\d]`)

// isTool is names, for owners that may also be registered as the tool somewhere else.
func (p prover) isTool(f *sourceFile, o owner, tool string) bool {
	if p.names(f, o, tool) {
		return true
	}
	if o.kind != keyName && o.kind != functionName {
		return false
	}
	plain := func(s string) string { return strings.ToLower(notLetters().ReplaceAllString(s, "")) }
	if plain(o.name) == plain(tool) || plain(o.name) == plain(tool)+"tool" {
		return true
	}
	// Such as registerTool("search", config) or add_tool(find, name="search").
	for _, u := range p.uses(f, o.name) {
		c := u.file.code()
		group := c[u.index].group
		first, _ := c.item(u.index)
		var owners []owner
		switch {
		case c.is(group, "(") && c.is(group-1, ")") && c[group-1].partner >= 0: // tool(name="search")(find)
			owners = c.namedSibling(c[group-1].partner + 1)
		case namingCall.MatchString(c.callee(u.index)):
			owners = c.owners(first)
		}
		if len(owners) > 0 && p.names(u.file, owners[0], tool) {
			return true
		}
	}
	return false
}

// onlyDescribes reports whether a constant is the edit's description, and is
// used for nothing but descriptions that get the same new text.
func (p prover) onlyDescribes(f *sourceFile, constant string, e Edit) bool {
	found := false
	for _, u := range p.uses(f, constant) {
		c := u.file.code()
		r := c.roleAt(u.index)
		if first, last := c.item(u.index); first == last && descriptionKey.MatchString(constant) && c.is(c[first].group, "{") {
			r = role{describes: true, owners: c.owners(first)} // JavaScript's {name, description}
		}
		agrees := func(other Edit) bool { return other.New == e.New && p.belongs(u.file, r.owners, other) }
		if !r.describes || !slices.ContainsFunc(p.edits, agrees) {
			return false
		}
		found = found || p.belongs(u.file, r.owners, e)
	}
	return found
}

// A use is an identifier in a file's code.
type use struct {
	file  *sourceFile
	index int
}

// uses returns where an identifier of home is read, there and in the files that can see it.
func (p prover) uses(home *sourceFile, identifier string) []use {
	var uses []use
	for _, f := range p.files {
		if home.language == nil || !f.sees(home) || !strings.Contains(f.text, identifier) {
			continue
		}
		if f != home && len(f.valuesOf(identifier)) > 0 { // it has one of its own
			continue
		}
		c := f.code()
		for i := range c {
			if c.is(i, identifier) && c.isRead(i) {
				uses = append(uses, use{f, i})
			}
		}
	}
	return uses
}

// sees reports whether f is home, is in its Go package, or names its module as an import would.
func (f *sourceFile) sees(home *sourceFile) bool {
	if f.language != home.language {
		return false
	}
	folder := filepath.Dir(home.path)
	if f == home || f.language == golang && filepath.Dir(f.path) == folder {
		return true
	}
	module := strings.TrimSuffix(filepath.Base(home.path), filepath.Ext(home.path))
	if f.language == golang || module == "index" || module == "__init__" {
		module = filepath.Base(folder)
	}
	return strings.Contains(f.text, module)
}

// isRead reports whether the identifier at i is not being set, declared, imported or exported.
func (c code) isRead(i int) bool {
	first, last := c.item(i)
	if key, value := c.key(first, last); key == c[i].text && i < value {
		return false
	}
	outer := i
	for c[outer].group >= 0 {
		outer = c[outer].group
	}
	isList := c.is(outer-1, "import", "export")
	for outer > 0 && (!c[outer].startsItem || c.is(outer-1, ",")) {
		outer--
	}
	return !isList && !c.is(outer, "import", "from") && !c.is(i-1, "def", "class")
}

// valuesOf returns the strings that the file gives to a variable or a key.
func (f *sourceFile) valuesOf(identifier string) []string {
	if f.language == nil || !strings.Contains(f.text, identifier) {
		return nil
	}
	var values []string
	c := f.code()
	for i := range c {
		if !c.is(i, identifier) {
			continue
		}
		first, last := c.item(i)
		key, value := c.key(first, last)
		// A field called name is too common to be a constant.
		isField := c.is(value-1, ":") || c.callee(first) != "" && !c.is(c[first].group-1, "const", "var")
		if key != identifier || i >= value || value > last || isField && strings.ToLower(key) == key {
			continue
		}
		if o := c.nameIn(value, last); o.kind == statedName {
			values = append(values, o.name)
		}
	}
	return values
}
