package sqftest

import (
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The names of Arma 2 OA's commands, from the Bohemia Interactive community's
// reference (acemod/arma3-wiki), less three that server operators bar.
//
//go:embed commands.txt
var commandList string

var inOA = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(strings.ToLower(commandList)) {
		names[name] = true
	}
	return names
}()

type nodeKind int

const (
	literal nodeKind = iota
	variable
	assignment
	arrayLiteral
	command // with no, one or two operands
)

type node struct {
	kind     nodeKind
	name     string
	value    any
	operands []*node
	forms    []form
	file     string
	line     int
}

type code struct{ statements []*node }

type token struct {
	text string // in lower case, unless it is a string
	line int
}

var (
	tokenPattern   = regexp.MustCompile(`^(?:\s+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|"(?:[^"]|"")*"|'[^'"]*'|[=!<>]=|&&|\|\||[-+*/%^!<>=(){}\[\],;:])`)
	commentPattern = regexp.MustCompile(`"[^"]*"|//.*|/\*(?s:.*?)\*/`)
	headerPattern  = regexp.MustCompile(`^#line 1 "(.*)"\n`)
)

// preprocess removes comments. It has no macros, since the scripts use none.
func preprocess(path, source string) string {
	source = fmt.Sprintf("#line 1 \"%s\"\n", path) + source
	plain, known := preprocessedFiles.Load(source)
	if !known {
		plain = commentPattern.ReplaceAllStringFunc(source, func(s string) string {
			if s[0] == '"' {
				return s
			}
			return strings.Repeat("\n", strings.Count(s, "\n"))
		})
		preprocessedFiles.Store(source, plain)
	}
	return plain.(string)
}

// Check reports why a file would not compile in the game, or uses a command that is not modelled here.
func Check(path, source string) (err error) {
	defer catch(&err)
	parse(preprocess(path, source))
	return nil
}

type parser struct {
	file   string
	tokens []token
}

// These save each machine of each match from reading the same files again.
var preprocessedFiles, parsedFiles sync.Map

func parse(source string) *code {
	if !strings.HasPrefix(source, "#line") {
		return parseText(source)
	}
	c, known := parsedFiles.Load(source)
	if !known {
		c = parseText(source)
		parsedFiles.Store(source, c)
	}
	return c.(*code)
}

func parseText(source string) *code {
	p := &parser{file: "text"}
	if header := headerPattern.FindStringSubmatch(source); header != nil {
		p.file, source = header[1], source[len(header[0]):]
	}
	line := 1
	for source != "" {
		word := tokenPattern.FindString(source)
		if word == "" {
			panic(scriptError(fmt.Sprintf("%s:%d: invalid text at %.20q", p.file, line, source)))
		}
		if word[0] == '"' || word[0] == '\'' {
			p.tokens = append(p.tokens, token{word, line})
		} else if strings.TrimSpace(word) != "" {
			p.tokens = append(p.tokens, token{strings.ToLower(word), line})
		}
		line += strings.Count(word, "\n")
		source = source[len(word):]
	}
	p.tokens = append(p.tokens, token{"", line})
	return p.block("")
}

func (p *parser) fail(format string, args ...any) {
	panic(scriptError(fmt.Sprintf("%s:%d: ", p.file, p.tokens[0].line) + fmt.Sprintf(format, args...)))
}

func (p *parser) peek() string { return p.tokens[0].text }

func (p *parser) accept(word string) bool {
	if p.peek() != word {
		return false
	}
	if word != "" {
		p.tokens = p.tokens[1:]
	}
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail("missing %s before %q", word, p.peek())
	}
}

// take consumes a token and starts a node at it.
func (p *parser) take(kind nodeKind) *node {
	n := &node{kind: kind, name: p.peek(), file: p.file, line: p.tokens[0].line}
	p.tokens = p.tokens[1:]
	return n
}

func (p *parser) block(end string) *code {
	c := &code{}
	for !p.accept(end) {
		if p.accept(";") {
			continue
		}
		c.statements = append(c.statements, p.statement())
		if p.peek() != end {
			p.expect(";")
		}
	}
	return c
}

func (p *parser) statement() *node {
	if len(p.tokens) < 2 || p.tokens[1].text != "=" {
		return p.expression(0)
	}
	if inOA[p.peek()] || !isName(p.peek()) {
		p.fail("%s is reserved", p.peek())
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
	case "==", "!=", "<", ">", "<=", ">=":
		return 3
	case "else":
		return 5
	case "+", "-", "min", "max":
		return 6
	case "*", "/", "%", "mod":
		return 7
	case "^":
		return 8
	}
	return 4
}

func (p *parser) expression(above int) *node {
	left := p.operand()
	for binaries[p.peek()] != nil && precedence(p.peek()) > above {
		n := p.take(command)
		n.forms = binaries[n.name]
		n.operands = []*node{left, p.expression(precedence(n.name))}
		left = n
	}
	return left
}

func isName(word string) bool {
	return word != "" && (word[0] == '_' || word[0] >= 'a' && word[0] <= 'z')
}

func (p *parser) operand() *node {
	word := p.peek()
	switch {
	case word == "":
		p.fail("unexpected end")
	case p.accept("("):
		n := p.expression(0)
		p.expect(")")
		return n
	case word == "{":
		n := p.take(literal)
		n.value = p.block("}")
		return n
	case word == "[":
		n := p.take(arrayLiteral)
		for !p.accept("]") {
			if len(n.operands) > 0 {
				p.expect(",")
			}
			n.operands = append(n.operands, p.expression(0))
		}
		return n
	case word[0] == '"' || word[0] == '\'':
		n := p.take(literal)
		n.value = strings.ReplaceAll(word[1:len(word)-1], `""`, `"`)
		return n
	case word[0] >= '0' && word[0] <= '9' || word[0] == '.':
		number, _ := strconv.ParseFloat(word, 32) // out of range gives infinity, as in the game
		n := p.take(literal)
		n.value = float32(number)
		return n
	case unaries[word] != nil:
		n := p.take(command)
		n.forms, n.operands = unaries[word], []*node{p.operand()}
		return n
	case nulars[word] != nil:
		n := p.take(command)
		n.forms = nulars[word]
		return n
	case inOA[word]:
		p.fail("%s is not modelled in this position", word)
	case !isName(word):
		p.fail("unexpected %q", word)
	}
	return p.take(variable)
}
