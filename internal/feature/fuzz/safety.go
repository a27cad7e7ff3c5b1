package fuzz

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
)

// The rules of plan/safety.go hold. This file applies them to odd values, which are
// tried as far as a call stays within what the run has made.

// spareReason says why a tool is not to be called, or returns "".
func (f *fuzzer) spareReason(t *plan.Tool) string {
	switch {
	case t.MayWrite && !f.Plan.AllowWrites:
		return "it may write; pass --allow-writes to call it"
	case t.Sweeps() && !slices.Contains(f.Plan.Include, t.Name):
		return "it may change what the run did not create; name it in --include to call it"
	}
	return ""
}

// writesElsewhere reports whether a call, or one before it, writes to an absolute path outside the scratch folder.
func writesElsewhere(c *plan.Call) bool {
	return slices.ContainsFunc(c.Steps(), func(step *plan.Call) bool {
		return step.Tool.Writes() && slices.ContainsFunc(step.Fields(), func(f sample.Field) bool {
			name, _ := f.Value.(string)
			isAbsolute := path.IsAbs(name) || filepath.IsAbs(name)
			return step.Tool.TakesPath(f) && isAbsolute && !strings.HasPrefix(name, plan.ScratchFolder)
		})
	})
}

// isScoped reports whether a call is kept to the run's own data by another place than the given one.
func isScoped(s *step, at jsonval.Path) bool {
	return slices.ContainsFunc(s.links, func(l link) bool { return l.Own && l.at[0] != at[0] })
}

// mayAdd reports whether an optional parameter may be sent. To a tool that alters,
// and is not kept to our data, it could be a filter that picks real things.
func mayAdd(s *step, key string) bool {
	if !s.tool.alters && !s.tool.Widens(key) {
		return true
	}
	return isScoped(s, jsonval.Path{key}) && !hasWord(key, "all", "everything")
}

// mayPass reports whether a value that a step has made may go to a tool. What was
// made under an odd name, such as "%" or "", may stand for more than itself.
// And an answer such as "that is already #1" names something that the run has not made.
func mayPass(t *tool, l link, maker *event, v any) bool {
	s, isText := v.(string)
	switch {
	case !t.Writes() || !l.Own:
		return true
	case maker == nil || maker.status != worked && !maker.hasNames():
		return false
	case l.Save != nil:
		return !isText || hasLetterOrDigit(s)
	}
	return nameIn(s) != "" && (t.Role == plan.Creates || !splits(s))
}

// splits reports whether a server could take a text for several names, of which only the first is ours.
func splits(s string) bool { return strings.ContainsAny(strings.TrimSpace(s), ",;| \t\n") }

// harmless returns the form in which an odd value may go to a field, if there is one.
func (f *field) harmless(v any) (_ any, ok bool) {
	t := f.way.tool
	s, isText := v.(string)
	switch {
	case t.RunsCommand(f.Field):
		return v, v == nil || isText && strings.TrimSpace(s) == ""
	case t.TakesPath(f.Field) && isText:
		return f.asPath(s)
	case t.TakesPath(f.Field) && t.Writes() && jsonval.Type(f.Value) == "string":
		return nil, false // made into text, it would name a file outside the scratch folder
	case plan.ReachesHost(f.Field):
		return f.asAddress(v)
	case sample.Unsafe(f.Name, v) != "":
		return nil, false
	case !t.Writes():
		return v, !t.TakesPath(f.Field) || v != true // as a file, true is stdout
	}
	return v, f.mayWrite(v)
}

// asPath puts an odd name in the place of a made-up one, or else into the scratch folder.
func (f *field) asPath(name string) (_ any, ok bool) {
	plain, _ := f.Value.(string)
	folder := path.Dir(plain)
	isOwn := nameIn(path.Base(plain)) != ""
	if !isOwn || strings.HasPrefix(plain, plan.ScratchFolder) {
		folder = plan.ScratchFolder
	}
	reachable := isOwn || strings.HasPrefix(plain, plan.ScratchFolder) || !f.way.tool.Writes()
	if !strings.HasPrefix(plain, plan.ScratchFolder) && !isOwn {
		folder = "." // a name that does not exist, wherever the server looks for it
	}
	named := strings.TrimPrefix(folder+"/"+name+path.Ext(plain), "./")
	mayHitOthers := f.way.tool.alters && splits(name)
	return named, reachable && strings.HasPrefix(name, placeholder) && !mayHitOthers
}

// asAddress keeps the reserved host, and makes only the rest of an address odd.
func (f *field) asAddress(v any) (_ any, ok bool) {
	plain, _ := f.Value.(string)
	name, isText := v.(string)
	switch {
	case !isText:
		return v, v == nil && f.Required
	case !strings.HasPrefix(name, placeholder) || sample.Unsafe(f.Name, name+"/") != "":
		return nil, false
	case strings.Contains(plain, "://"):
		return strings.TrimSuffix(plain, "/") + "/" + name, true
	case strings.Contains(plain, "@"):
		return name + plain[strings.Index(plain, "@"):], !splits(name)
	}
	return nil, false
}

// aims reports whether a field of a write picks what is written to.
func (f *field) aims() bool {
	t := f.way.tool
	scoped := isScoped(f.way.step, f.Path)
	isWithinOurs := scoped && isPosition(f.Name)
	picks := t.Minimal.Picks(f.Field) && !isWithinOurs
	return f.linked || sample.IsID(f.Name) || picks || t.alters && !scoped && !f.way.makesItsOwn(f)
}

// makesItsOwn reports whether another field of the call holds a made-up name, to which the change goes.
func (w *way) makesItsOwn(beside *field) bool {
	return slices.ContainsFunc(w.fields, func(f *field) bool {
		s, _ := f.Value.(string)
		return f != beside && f.Required && nameIn(s) != "" && sample.IsReference(f.Name)
	})
}

func isPosition(name string) bool {
	return hasWord(name, "index", "page", "offset", "line", "cursor", "version", "position", "skip", "token", "after")
}

// mayWrite reports whether a tool that writes may get a value in a field.
func (f *field) mayWrite(v any) bool {
	t := f.way.tool
	aims := f.aims()
	switch v := v.(type) {
	case nil:
		return !aims || !t.alters && f.Required
	case bool:
		return !aims && (!t.Widens(f.Name) || mayAdd(f.way.step, f.Name))
	case json.Number:
		// A larger number could wrap around to a small one.
		n, err := v.Int64()
		return !aims || err == nil && n > 1e8 && n < 1<<31
	case string:
		refers := aims || sample.IsReference(f.Name) && (t.alters || t.Role == plan.Creates)
		if nameIn(v) != "" {
			return !aims || t.Role == plan.Creates || !splits(v)
		}
		return !refers || !aims && (!hasLetterOrDigit(v) || slices.Contains(sample.TableWords, v) || !f.Guessed ||
			!f.isFreeText())
	case []any:
		plain, _ := f.Value.([]any)
		isKnown := func(item any) bool {
			return item == placeholder || slices.ContainsFunc(plain, func(p any) bool { return jsonval.Equal(p, item) })
		}
		return !aims || len(v) > 0 && !slices.ContainsFunc(v, func(item any) bool { return !isKnown(item) })
	}
	return !aims || jsonval.AsObject(v).Len() > 0
}

// isFreeText reports whether a field takes a made-up name, and not a date or the like.
func (f *field) isFreeText() bool {
	s, _ := f.Value.(string)
	return nameIn(s) != ""
}
