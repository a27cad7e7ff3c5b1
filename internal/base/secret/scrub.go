package secret

import (
	"encoding/json"
	"reflect"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// Scrub removes secrets from every string that a value holds, so that no field
// can be forgotten. It replaces slices and maps, which others may share.
func (s *Set) Scrub(pointer any) {
	if s.Len() > 0 {
		s.scrub(reflect.ValueOf(pointer).Elem())
	}
}

func (s *Set) scrub(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() { // a named type holds our own words, such as a verdict
			v.SetString(s.Redact(v.String()))
		}
	case reflect.Pointer:
		v.Set(s.scrubbed(v.Elem()).Addr())
	case reflect.Struct:
		for i := range v.NumField() {
			s.scrub(v.Field(i))
		}
	case reflect.Slice:
		s.scrubSlice(v)
	case reflect.Map:
		clean := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			clean.SetMapIndex(s.scrubbed(key), s.scrubbed(value))
		}
		v.Set(clean)
	}
}

func (s *Set) scrubSlice(v reflect.Value) {
	if raw, ok := v.Interface().(json.RawMessage); ok {
		if s.Anywhere().Redact(string(raw)) != string(raw) { // most hold none, and need no parsing
			v.SetBytes(jsonval.Marshal(s.RedactValue(jsonval.Of(raw))))
		}
		return
	}
	v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	for i := range v.Len() {
		s.scrub(v.Index(i))
	}
}

func (s *Set) scrubbed(v reflect.Value) reflect.Value {
	clean := reflect.New(v.Type()).Elem()
	clean.Set(v)
	s.scrub(clean)
	return clean
}
