package jsonval

import (
	"encoding/json"
	"strings"
)

// Type returns the JSON name of v's type.
func Type(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case json.Number:
		return "number"
	case []any:
		return "array"
	}
	return "object"
}

// Map returns a deep copy of v in which f has replaced every scalar.
func Map(v any, f func(any) any) any {
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = Map(item, f)
		}
		return out
	case *Object:
		out := &Object{}
		for k, item := range v.All() {
			out.Set(k, Map(item, f))
		}
		return out
	}
	return f(v)
}

// MapStrings is Map for the strings alone.
func MapStrings(v any, f func(string) string) any {
	return Map(v, func(scalar any) any {
		if s, ok := scalar.(string); ok {
			return f(s)
		}
		return scalar
	})
}

// MapStrings is the function MapStrings for an object. It keeps nil.
func (o *Object) MapStrings(f func(string) string) *Object {
	if o == nil {
		return nil
	}
	return AsObject(MapStrings(o, f))
}

// Replace returns an object with one text in place of another, in all its strings. It keeps nil.
func (o *Object) Replace(old, next string) *Object {
	return o.MapStrings(func(s string) string { return strings.ReplaceAll(s, old, next) })
}

// Clone returns a deep copy of v.
func Clone(v any) any { return Map(v, func(s any) any { return s }) }

// Plain returns v with maps for objects, as other libraries expect it.
func Plain(v any) any {
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = Plain(item)
		}
		return out
	case *Object:
		out := make(map[string]any, v.Len())
		for k, item := range v.All() {
			out[k] = Plain(item)
		}
		return out
	}
	return v
}
