package golden

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/scenario"
)

// Recording is the settings and the outcome of one recording. It is not safe
// for concurrent use.
type Recording struct {
	// Each of these replaces what a file remembers, unless it is nil.
	Exact                 *bool
	Fuzzy, Keep, AnyOrder []string
	Tolerance             *float64
	// Incremental leaves a file alone unless its step, or an earlier one, was edited.
	Incremental bool
	// Saves, if set, chooses the scenarios to save. The others run only for the state that they leave.
	Saves func(*scenario.Scenario) bool
	// Repeat calls each scenario again where that is safe, to see whether its files hold.
	Repeat bool

	New, Changed []string // paths
	LeftAlone    []string // the files that differ from their replies, and that Incremental spared
	Unchanged    int
	// Warnings tell of masks that were lost, or that may hide too much.
	Warnings []string
	WriteErr error // of the last file that could not be written
}

// warn keeps a warning, unless it is empty.
func (rec *Recording) warn(warning string) {
	if warning != "" {
		rec.Warnings = append(rec.Warnings, warning)
	}
}

// Chooses reports whether a scenario's replies are to be saved.
func (rec *Recording) Chooses(s *scenario.Scenario) bool {
	return s.KnownFailure == "" && (rec.Saves == nil || rec.Saves(s))
}

func (rec *Recording) masks(m Masks) Masks {
	if rec.Exact != nil {
		m.Exact = *rec.Exact
	}
	if rec.Tolerance != nil {
		m.Tolerance = *rec.Tolerance
	}
	given := Masks{Fuzzy: rec.Fuzzy, Keep: rec.Keep, AnyOrder: rec.AnyOrder}
	for i, list := range given.lists() {
		if *list.fields != nil {
			*m.lists()[i].fields = *list.fields
		}
	}
	return m
}

// current reports whether a file was recorded from the step as it is now
// written, wherever that is, and with the masks that are asked for.
func (s *Store) current(rec *Recording, step *Step, f *goldenFile) bool {
	if f == nil || f.Object == nil {
		return false
	}
	return jsonval.Equal(f.masks().stored(), rec.masks(f.masks()).stored()) && s.sameRequest(f, step)
}

// FirstEdited returns the index of a scenario's first step that is new or was
// edited since its recording, or the number of steps if there is none.
func (s *Store) FirstEdited(rec *Recording, sc *scenario.Scenario, secrets secret.Scope) int {
	for _, step := range StepsOf(sc, secrets) {
		if f, _ := s.find(step); !s.current(rec, step, f) {
			return step.Index
		}
	}
	return len(sc.Steps)
}

// Spare notes that a step's file is not written, and whether its reply has changed.
func (s *Store) Spare(rec *Recording, step *Step, r *reply.Reply) {
	if f, err := s.find(step); f != nil && err == nil && s.comparison(f, step, r).differences() != nil {
		rec.LeftAlone = append(rec.LeftAlone, f.path)
	} else {
		rec.Unchanged++
	}
}

// Save writes a step's golden file, unless the one that is there still fits. The
// warning, if there is one, says that the file will not fit for long.
func (s *Store) Save(rec *Recording, step *Step, r *reply.Reply) (warning string, err error) {
	f, err := s.find(step)
	if _, newer := errors.AsType[*newerError](err); newer {
		return "", err
	}
	fits := s.current(rec, step, f) && !holdsSecret(f, step) && s.comparison(f, step, r).differences() == nil
	switch {
	case !fits:
		f, err = s.replace(rec, f, step, r)
	case !f.legacy() && f.Str("source") != s.source(step) && s.source(step) != "":
		f.Set("source", s.source(step))
		err = write(rec, f, &rec.Changed)
	default:
		rec.Unchanged++
	}
	if err != nil {
		return "", err
	}
	if !fits {
		rec.warn(maskedResults(f, step, r, time.Now()))
	}
	s.noteRecorded(f.path)
	return expiring(f, step, time.Now()), nil
}

// holdsSecret reports whether a file shows a secret that MaskSecrets would not take out.
func holdsSecret(f *goldenFile, step *Step) bool {
	head := f.Without("reply")
	return !jsonval.Equal(head, step.Secrets.Own.RedactValue(head))
}

// replace writes a step's file in place of old, which may be nil or unreadable.
func (s *Store) replace(rec *Recording, old *goldenFile, step *Step, r *reply.Reply) (*goldenFile, error) {
	var had Masks
	switch {
	case old == nil:
	case old.Object == nil:
		var warning string
		had, warning = salvage(old.path)
		rec.warn(warning)
	default:
		had = old.masks()
	}
	m := s.masker(rec.masks(had), step)
	if lost := had.without(m.Masks).flags(); lost != "" {
		rec.warn(fmt.Sprintf("%s no longer has %s", old.path, lost))
	}
	f := &goldenFile{Object: s.head(step, m.Masks), version: formatVersion}
	masked := step.Secrets.All.ReplaceInValue(m.apply(form(r, step.Secrets.Own.RedactValue)), maskSecret)
	if m.used.Len() > 0 {
		f.Set("variables", m.used)
	}
	f.Set("reply", masked)

	plain, hashed, _ := names(step)
	if old != nil && (filepath.Base(old.path) == plain || filepath.Base(old.path) == hashed) {
		f.path = old.path
		return f, write(rec, f, &rec.Changed)
	}
	unlock, err := file.Lock(context.Background(), s.Dir) // until the name that is claimed exists
	if err != nil {
		rec.WriteErr = err
		return nil, err
	}
	defer unlock()
	f.path = s.claim(step)
	return f, write(rec, f, &rec.New)
}

// write saves a file, and adds it to one of the recording's lists.
func write(rec *Recording, f *goldenFile, list *[]string) error {
	if err := file.Write(f.path, jsonval.Indent(f.Object)); err != nil {
		rec.WriteErr = err
		return err
	}
	*list = append(*list, f.path)
	return nil
}

// head returns all of a step's file but the reply.
func (s *Store) head(step *Step, masks Masks) *jsonval.Object {
	own := step.Secrets.Own
	head := jsonval.Obj("version", json.Number(strconv.Itoa(formatVersion)),
		"scenarioName", own.Redact(step.Scenario.Name), "toolName", own.Redact(step.step().Target()))
	if from := s.source(step); from != "" {
		head.Set("source", from)
	}
	head.Set("request", step.Secrets.All.RedactValue(s.request(step)))
	for key, v := range masks.stored().All() {
		head.Set(key, v)
	}
	return head
}
