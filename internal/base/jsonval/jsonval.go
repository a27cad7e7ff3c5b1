// Package jsonval holds JSON exactly as it was written: numbers keep their
// digits and objects their key order.
//
// A value is nil, a bool, a string, a json.Number, a []any or an *Object.
package jsonval

import (
	"iter"
	"slices"
)

// Object is a JSON object that remembers the order of its keys. The methods
// that read accept a nil *Object, so lookups can be chained. They change nothing,
// so goroutines may share an Object that nobody writes to.
type Object struct {
	members []member
	index   map[string]int // nil, or the position of every key in members
}

type member struct {
	key   string
	value any
}

// scanLimit is the number of keys beyond which an object gets an index.
const scanLimit = 12

// Obj builds an object from alternating keys and values.
func Obj(pairs ...any) *Object {
	o := &Object{}
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

// List returns values of one Go type as an array. It is never nil.
func List[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// AsObject returns v if it is an object, and otherwise nil.
func AsObject(v any) *Object {
	o, _ := v.(*Object)
	return o
}

// find returns the position of key, or -1.
func (o *Object) find(key string) int {
	if o == nil {
		return -1
	}
	if o.index == nil {
		return slices.IndexFunc(o.members, func(m member) bool { return m.key == key })
	}
	if i, ok := o.index[key]; ok {
		return i
	}
	return -1
}

// Set gives key a value. A key that is already there keeps its position.
func (o *Object) Set(key string, value any) {
	if i := o.find(key); i >= 0 {
		o.members[i].value = value
		return
	}
	if o.members == nil {
		o.members = make([]member, 0, 4) // most objects are this small
	}
	o.members = append(o.members, member{key, value})
	if o.index != nil {
		o.index[key] = len(o.members) - 1
	} else if len(o.members) > scanLimit {
		o.reindex()
	}
}

func (o *Object) reindex() {
	o.index = make(map[string]int, len(o.members))
	for i, m := range o.members {
		o.index[m.key] = i
	}
}

// Delete removes key.
func (o *Object) Delete(key string) {
	if i := o.find(key); i >= 0 {
		o.members = slices.Delete(o.members, i, i+1)
		if o.index != nil {
			o.reindex()
		}
	}
}

// Lookup returns the value of key, and whether the key is there.
func (o *Object) Lookup(key string) (any, bool) {
	if i := o.find(key); i >= 0 {
		return o.members[i].value, true
	}
	return nil, false
}

// Get returns the value of key, or nil.
func (o *Object) Get(key string) any {
	v, _ := o.Lookup(key)
	return v
}

// Has reports whether key is there.
func (o *Object) Has(key string) bool { return o.find(key) >= 0 }

// Str returns the value of key if it is a string, and otherwise "".
func (o *Object) Str(key string) string {
	s, _ := o.Get(key).(string)
	return s
}

// Bool reports whether the value of key is true.
func (o *Object) Bool(key string) bool { return o.Get(key) == true }

// Obj returns the value of key if it is an object, and otherwise nil.
func (o *Object) Obj(key string) *Object { return AsObject(o.Get(key)) }

// List returns the value of key if it is an array, and otherwise nil.
func (o *Object) List(key string) []any {
	l, _ := o.Get(key).([]any)
	return l
}

// Len returns the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.members)
}

// All yields the keys and values in order.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := 0; i < o.Len(); i++ {
			if !yield(o.members[i].key, o.members[i].value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (o *Object) Keys() []string {
	keys := make([]string, 0, o.Len())
	for k := range o.All() {
		keys = append(keys, k)
	}
	return keys
}

// Without returns a shallow copy that lacks the given keys.
func (o *Object) Without(keys ...string) *Object {
	c := &Object{}
	for k, v := range o.All() {
		if !slices.Contains(keys, k) {
			c.Set(k, v)
		}
	}
	return c
}

// MarshalJSON lets an Object stand inside a struct for encoding/json.
func (o *Object) MarshalJSON() ([]byte, error) { return Marshal(o), nil }
