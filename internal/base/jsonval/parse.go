package jsonval

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Parse reads one JSON value. Of a repeated key the last value counts, as in
// JavaScript and Python.
func Parse(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	p := parser{text: string(data)}
	return p.value(), nil
}

// ParseText is Parse for text that is often prose, where the reason why it is no JSON is of no use.
func ParseText(text string) (v any, ok bool) {
	start := strings.TrimLeft(text, " \t\r\n")
	if start == "" || !strings.Contains(`{["-0123456789tfn`, start[:1]) || !json.Valid([]byte(text)) {
		return nil, false
	}
	p := parser{text: text}
	return p.value(), true
}

// Of returns the value of JSON that is known to be valid, or nil if it is absent.
func Of(data []byte) any {
	v, _ := Parse(data)
	return v
}

// From converts any Go value that encoding/json can encode.
func From(v any) (any, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// parser walks text that encoding/json has found valid, so it checks nothing.
type parser struct {
	text string
	pos  int
}

// peek skips space and separators, and returns the first byte of the next token.
func (p *parser) peek() byte {
	for strings.IndexByte(" \t\r\n,:", p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.text[p.pos]
}

func (p *parser) value() any {
	switch p.peek() {
	case '"':
		return p.string()
	case '{':
		o := &Object{}
		p.pos++
		for p.peek() != '}' {
			key := p.string()
			o.Set(key, p.value())
		}
		p.pos++
		return o
	case '[':
		list := []any{}
		p.pos++
		for p.peek() != ']' {
			list = append(list, p.value())
		}
		p.pos++
		return list
	}
	return p.word()
}

// word reads null, true, false or a number.
func (p *parser) word() any {
	start := p.pos
	for p.pos < len(p.text) && strings.IndexByte(" \t\r\n,]}", p.text[p.pos]) < 0 {
		p.pos++
	}
	switch word := p.text[start:p.pos]; word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	default:
		return json.Number(word)
	}
}

func (p *parser) string() string {
	start := p.pos
	escaped := false
	p.pos++
	for p.text[p.pos] != '"' {
		if p.text[p.pos] == '\\' {
			escaped = true
			p.pos++
		}
		p.pos++
	}
	p.pos++
	s := p.text[start+1 : p.pos-1]
	if escaped || !utf8.ValidString(s) {
		var decoded string
		_ = json.Unmarshal([]byte(p.text[start:p.pos]), &decoded) // valid, as above
		return decoded
	}
	return s
}
