package sqftest

import (
	"strconv"
	"strings"
)

// config is a class or a value in a file such as description.ext. A nil one is an entry that does not exist.
type config struct {
	name    string
	value   any // nil for a class
	entries []*config
	invent  func(name string) *config // if set, it gives an entry for every name
}

func (c *config) entry(name string) *config {
	if c == nil {
		return nil
	}
	if c.invent != nil {
		return c.invent(name)
	}
	for _, e := range c.entries {
		if strings.EqualFold(e.name, name) {
			return e
		}
	}
	return nil
}

func (c *config) isClass() bool { return c != nil && c.value == nil }

func (c *config) classes() []*config {
	if c == nil {
		return nil
	}
	return filter(c.entries, (*config).isClass)
}

// valueOf is the entry's value if it is a T, or else T's zero.
func valueOf[T any](c *config) (value T) {
	if c != nil {
		value, _ = c.value.(T)
	}
	return value
}

// readConfig reads one of the mission's files. A class does not inherit its base's entries.
func (w *World) readConfig(file string) *config {
	source, err := readFile(w.files, file)
	if err != nil {
		place{file: file}.fail("the file is not found")
	}
	p := configParser{tokenize(file, preprocess(w.files, file, source))}
	return &config{entries: p.entries("")}
}

type configParser struct{ tokens }

func (p *configParser) entries(end string) (entries []*config) {
	for !p.accept(end) {
		if !p.accept(";") {
			entries = append(entries, p.entry())
		}
	}
	return entries
}

func (p *configParser) entry() *config {
	isClass := p.accept("class")
	name := p.next()
	c := &config{name: p.source[name.offset:][:len(name.text)]}
	if isClass {
		if p.accept(":") {
			p.next()
		}
		if p.accept("{") {
			c.entries = p.entries("}")
		}
		return c
	}
	if p.accept("[") {
		p.expect("]")
	}
	p.expect("=")
	c.value = p.value()
	return c
}

// value reads an array, a string or a number. Anything else is text up to the value's end.
func (p *configParser) value() any {
	if p.accept("{") {
		a := &Array{}
		for !p.accept("}") {
			a.Items = append(a.Items, p.value())
			if p.peek() != "}" {
				p.expect(",")
			}
		}
		return a
	}
	first := p.rest[0]
	for !strings.Contains(";,}", p.peek()) && p.rest[0].line == first.line {
		p.next()
	}
	if isString(first.text) {
		return unquote(first.text)
	}
	raw := strings.TrimSpace(p.source[first.offset:p.rest[0].offset])
	if number, err := strconv.ParseFloat(raw, 32); err == nil {
		return float32(number)
	}
	return raw
}

func init() {
	binary(">> /", func(_ *thread, c *config, name string) any { return c.entry(name) })
	unary("isClass", func(_ *thread, c *config) any { return c.isClass() })
	unary("isNumber", func(_ *thread, c *config) any { return c != nil && typeName(c.value) == "SCALAR" })
	unary("isText", func(_ *thread, c *config) any { return c != nil && typeName(c.value) == "STRING" })
	unary("isArray", func(_ *thread, c *config) any { return c != nil && typeName(c.value) == "ARRAY" })
	unary("getNumber", func(_ *thread, c *config) any { return valueOf[float32](c) })
	unary("getText", func(_ *thread, c *config) any { return valueOf[string](c) })
	unary("getArray", func(_ *thread, c *config) any {
		if a := valueOf[*Array](c); a != nil {
			return deepCopy(a)
		}
		return &Array{}
	})
	unary("inheritsFrom", func(*thread, *config) any { return (*config)(nil) })
	unary("configName", func(_ *thread, c *config) any {
		if c == nil {
			return ""
		}
		return c.name
	})
	unary("count", func(_ *thread, c *config) any {
		if c == nil {
			return float32(0)
		}
		return float32(len(c.entries))
	})
	binary("select", func(_ *thread, c *config, i float32) any {
		if c == nil || i < 0 || int(i) >= len(c.entries) {
			return (*config)(nil)
		}
		return c.entries[int(i)]
	})
}
