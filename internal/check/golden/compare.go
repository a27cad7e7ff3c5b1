package golden

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
)

// comparison is a file and a reply, in the same form.
type comparison struct {
	file      *goldenFile
	masker    *masker
	reply     *reply.Reply
	want, got *jsonval.Object
}

func (s *Store) masker(masks Masks, step *Step) *masker {
	s.findProject.Do(func() { s.project = spellings(s.ProjectDir) })
	return &masker{rules: compile(masks), step: step, project: s.project}
}

func (s *Store) comparison(f *goldenFile, step *Step, r *reply.Reply) comparison {
	c := comparison{file: f, masker: s.masker(f.masks(), step), reply: r}
	return c.redacted(step.Secrets.Own.RedactValue)
}

// redacted returns the comparison for one way of taking the secrets out of the reply.
func (c comparison) redacted(redact func(any) any) comparison {
	f, r, step := c.file, c.reply, c.masker.step
	// The file may hold a secret that was not known as one when it was recorded.
	c.want = jsonval.AsObject(step.Secrets.Own.RedactValue(f.Obj("reply")))
	c.got = form(r, redact)
	if f.version < 2 || step.Replayed {
		c.want, c.got = c.want.Without(keyAsked), c.got.Without(keyAsked)
	}
	if f.legacy() {
		// Its values are raw, and from a run with other variables.
		raw := masker{rules: c.masker.rules, step: step, noVariables: true}
		c.want = jsonval.AsObject(raw.value(form(reply.FromMcptest(f.Obj("response")), redact), raw.root()))
		if !r.Partial {
			c.got = form(reply.FromMcptest(r.Mcptest()), redact)
		}
	}
	if f.legacy() || r.Partial {
		c.want, c.got = firstOnly(c.want), firstOnly(c.got)
	}
	return c
}

// run compares, and returns nil if the reply fits. adjust may loosen the rules.
func (c comparison) run(adjust func(*differ)) *differ {
	d := &differ{
		fitter:   fitter{masker: c.masker, types: c.file.Obj("variables"), tolerance: c.masker.Tolerance},
		patterns: c.file.version >= 2,
		out:      result.Diff{File: filepath.ToSlash(c.file.path)},
		listed:   map[string]bool{},
		masked:   map[uint64]bool{},
		steady:   map[string]bool{},
	}
	if adjust != nil {
		adjust(d)
		if !d.same(c.want, c.got, d.root()) { // only whether it fits is asked, and this ends early
			return d
		}
	}
	d.compare(c.want, c.got, d.root(), position{})
	d.checkPatterns()
	if !d.differs {
		return nil
	}
	return d
}

// differences returns how the reply differs from the file, or nil.
func (c comparison) differences() *differ {
	d := c.run(nil)
	if d == nil {
		return nil
	}
	secrets, stored := c.masker.step.Secrets, jsonval.String(c.file.Get("reply"))
	// A secret with spaces, or in a key, fits its mask only once it is known.
	masked := func(v any) any { return secrets.All.ReplaceInValue(secrets.Own.RedactValue(v), maskSecret) }
	if strings.Contains(stored, maskSecret) && c.redacted(masked).run(nil) == nil {
		return nil
	}
	// A file may have any scenario's secrets redacted, everyday words included.
	if strings.Contains(stored, secret.Mark) && c.redacted(secrets.All.Anywhere().RedactValue).run(nil) == nil {
		return nil
	}
	return d
}

// request returns what a step sends as its file holds it, but with its secrets.
func (s *Store) request(step *Step) *jsonval.Object {
	project := s.masker(Masks{}, step).project
	return step.request().MapStrings(func(written string) string {
		return replaceSpans(written, folderSpans(written, maskProject, project))
	})
}

// sameRequest reports whether a file was recorded for what a step now sends, apart from some keys.
func (s *Store) sameRequest(f *goldenFile, step *Step, ignored ...string) bool {
	if f.legacy() { // it holds no request
		return true
	}
	normal := func(request *jsonval.Object) any {
		request = request.Without(ignored...)
		if request.Obj("arguments").Len() == 0 {
			request.Delete("arguments")
		}
		return request
	}
	stored, now, all := normal(f.Obj("request")), normal(s.request(step)), step.Secrets.All.Anywhere()
	return sameButSecrets(stored, now) || sameButSecrets(stored, normal(step.request())) ||
		jsonval.Equal(all.RedactValue(stored), all.RedactValue(now))
}

// sameButSecrets lets any value stand where a secret was redacted.
func sameButSecrets(stored, now any) bool {
	switch stored := stored.(type) {
	case string:
		s, isText := now.(string)
		return stored == secret.Mark || isText && secret.Matches(stored, s)
	case []any:
		items, isList := now.([]any)
		return isList && slices.EqualFunc(stored, items, sameButSecrets)
	case *jsonval.Object:
		members := jsonval.AsObject(now)
		differs := func(key string) bool { return !members.Has(key) || !sameButSecrets(stored.Get(key), members.Get(key)) }
		return members != nil && members.Len() == stored.Len() && !slices.ContainsFunc(stored.Keys(), differs)
	}
	return jsonval.Equal(stored, now)
}
