package sqftest

import (
	"cmp"
	"strconv"
	"strings"
	"testing/fstest"
)

type nodeKind int

const (
	literal nodeKind = iota
	variable
	assignment
	arrayLiteral
	command // with no, one or two operands
)

type node struct {
	place
	kind     nodeKind
	name     string
	value    any
	operands []*node
	forms    []form
}

type code struct {
	statements []*node
	source     string
}

// program is compiled text.
type program struct {
	*code
	file string
	// objection is the first thing in it that only a tolerated file may have, or empty.
	objection scriptError
}

// Check reports why a file would not compile in Arma 2 OA, or uses a command that is not modelled here.
func Check(path, source string) error {
	return try(func() {
		if p := Arma2.parse(path, preprocess(fstest.MapFS{}, path, source)); p.objection != "" {
			panic(p.objection)
		}
	})
}

// parse compiles source. The file is for text that does not name its own.
func (g *Game) parse(file, source string) program {
	if known, ok := g.compiled.Load(source); ok {
		return known.(program)
	}
	p := &parser{tokens: tokenize(file, source), game: g}
	c := p.block(0, "")
	parsed := program{code: c, file: p.file, objection: p.objection}
	if strings.HasPrefix(source, headerStart) {
		g.compiled.Store(source, parsed)
	}
	return parsed
}

type parser struct {
	tokens
	game      *Game
	objection scriptError
}

func (p *parser) object(format string, args ...any) {
	p.objection = cmp.Or(p.objection, p.here().errorf(format, args...))
}

// take consumes a token and starts a node at it.
func (p *parser) take(kind nodeKind) *node {
	n := &node{place: p.here(), kind: kind}
	n.name = p.next().text
	return n
}

func (p *parser) block(start int, end string) *code {
	c := &code{}
	for p.peek() != end {
		if p.accept(";") {
			continue
		}
		c.statements = append(c.statements, p.statement())
		switch p.peek() {
		case end:
		case ",":
			p.object("a comma ends the statement")
			p.next()
		default:
			p.expect(";")
		}
	}
	c.source = p.source[start:p.next().offset]
	return c
}

func (p *parser) statement() *node {
	if len(p.rest) < 2 || p.rest[1].text != "=" {
		return p.expression(0)
	}
	if p.game.has(p.peek()) {
		p.here().fail("%s is reserved", p.peek())
	}
	n := p.take(assignment)
	p.expect("=")
	n.operands = []*node{p.expression(0)}
	return n
}

func precedence(name string) int {
	switch name {
	case "||", "or":
		return 1
	case "&&", "and":
		return 2
	case "==", "!=", "<", ">", "<=", ">=", ">>":
		return 3
	case "else":
		return 5
	case "+", "-", "min", "max":
		return 6
	case "*", "/", "%", "mod", "atan2":
		return 7
	case "^":
		return 8
	}
	return 4
}

func (p *parser) expression(above int) *node {
	left := p.operand()
	for p.atBinary() && precedence(p.peek()) > above {
		n := p.command(binaries)
		n.operands = []*node{left, p.expression(precedence(n.name))}
		left = n
	}
	return left
}

// atBinary is asked after an operand, where any command can only be a binary one.
func (p *parser) atBinary() bool {
	if isName(p.peek()) {
		return p.game.has(p.peek())
	}
	return binaries[p.peek()] != nil
}

// command takes a command. One that is not modelled fails when it runs, unless it is scenery.
func (p *parser) command(commands table) *node {
	forms := commands[p.peek()]
	if forms == nil {
		p.object("%s is not modelled in this position", p.peek())
	}
	n := p.take(command)
	n.forms = forms
	return n
}

func (p *parser) operand() *node {
	word := p.peek()
	switch {
	case word == "":
		p.here().fail("unexpected end")
	case word == "(":
		p.next()
		n := p.expression(0)
		p.expect(")")
		return n
	case word == "{":
		start := p.rest[0].offset + 1
		n := p.take(literal)
		n.value = p.block(start, "}")
		return n
	case word == "[":
		return p.array()
	case isString(word):
		if word[0] == '\'' && strings.Contains(word, `"`) {
			p.object("invalid text: a double quote inside single ones can mislead the preprocessor")
		}
		n := p.take(literal)
		n.value = unquote(word)
		return n
	case isNumber(word):
		n := p.take(literal)
		n.value = parseNumber(word)
		return n
	case !p.game.has(word):
		return p.take(variable)
	case !isName(word) && unaries[word] == nil:
		p.here().fail("unexpected %q", word)
	}
	if !p.atUnary() {
		return p.command(nulars)
	}
	n := p.command(unaries)
	n.operands = []*node{p.operand()}
	return n
}

// atUnary goes by what follows, for a command that is not modelled.
func (p *parser) atUnary() bool {
	word := p.peek()
	if unaries[word] != nil || nulars[word] != nil {
		return unaries[word] != nil
	}
	following := p.rest[1].text
	if isName(following) {
		return binaries[following] == nil
	}
	return isString(following) || isNumber(following) || strings.ContainsAny(following, "([{")
}

func (p *parser) array() *node {
	n := p.take(arrayLiteral)
	for !p.accept("]") {
		if len(n.operands) > 0 {
			p.expect(",")
		}
		n.operands = append(n.operands, p.expression(0))
	}
	return n
}

func parseNumber(word string) float32 {
	number, _ := strconv.ParseFloat(word, 32) // out of range gives infinity, as in the game
	return float32(number)
}
