package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hcd/internal/supervisor"
	"hcd/watchdog"
)

const (
	maxFile      = 1 << 20
	keyThenValue = "write a setting as `key: value`, with a colon and then a space"
)

// readText returns a file in any of Notepad's and PowerShell's encodings as
// UTF-8 with \n. Bytes of an unknown code page become U+FFFD.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return "", err
	} else if len(data) > maxFile {
		return "", fmt.Errorf("%s is over 1 MiB: is it the right file?", path)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	text := strings.ToValidUTF8(strings.TrimSuffix(string(data), "\x1a"), "\uFFFD")
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(text), err
}

// file is a configuration file being read. It walks the YAML itself, because
// viper forgets lines, and lets one of two spellings of a key win in silence.
type file struct {
	path   string
	lines  []string
	schema schema

	values map[string]any // a string, a []string or the HCs, by key
	lineOf map[string]int
	hcList *yaml.Node
	faults []error
}

// readFile returns what it could read, whatever the error. No path is an empty file.
func readFile(path string, known schema) (*file, error) {
	if path == "" {
		return &file{}, nil
	}
	text, err := readText(path)
	if errors.Is(err, os.ErrPermission) {
		return &file{}, fmt.Errorf("the configuration is private: run this as an administrator (%w)", err)
	} else if err != nil {
		return &file{}, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return parseFile(path, text, known)
}

func parseFile(path, text string, known schema) (*file, error) {
	f := &file{path: path, lines: strings.Split(text, "\n"), schema: known, values: map[string]any{}, lineOf: map[string]int{}}
	f.checkLines()
	typos := errors.Join(f.faults...)
	f.parse(strings.Join(f.lines, "\n"))
	// What YAML makes of a typo would only confuse, and may quote a secret.
	return f, cmp.Or(typos, errors.Join(f.faults...))
}

func (f *file) place(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

func (f *file) fail(line int, format string, values ...any) {
	f.faults = append(f.faults, fmt.Errorf("%s: %s", f.place(line), fmt.Sprintf(format, values...)))
}

var (
	// pastedSpace finds the no-break space that a web page puts after a key.
	pastedSpace = regexp.MustCompile(`^( *(?:- )?[\w.-]+:)\x{A0}`)
	badIndent   = regexp.MustCompile(`^ *[\t\x{A0}]`)
	noSpace     = regexp.MustCompile(`^\s*[A-Za-z_][\w.-]*(:[^\s\d\\/]|:[\d.:]+[a-z]*\s*$|\s*=)`)
	// loneBackslash finds a double-quoted value with an escape other than \\ and \", or with \" for its end.
	loneBackslash = regexp.MustCompile(`^(?:[^#'"]|'[^']*'|"(?:[^"\\]|\\[\\"])*")*"(?:[^"\\]|\\[\\"])*\\(?:[^\\"]|"\s*(?:#.*)?$)`)
	syntaxError   = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// signedToken finds a password that YAML would drop as a tag, an anchor or a comment, or quote in an error as an alias.
	signedToken = regexp.MustCompile(`(?i)^token *: +([!&*]|#\S{15})`)
)

// checkLines names the typos that YAML would misread, or describe badly.
func (f *file) checkLines() {
	for i, line := range f.lines {
		line = pastedSpace.ReplaceAllString(line, "$1 ")
		f.lines[i] = line
		switch content := strings.TrimSpace(line); {
		case strings.Contains(line, "\x00"):
			f.fail(i+1, "the encoding changes here, as after PowerShell's >>: type the lines from here on again, and save the file as UTF-8")
			return
		case content == "" || content[0] == '#' || strings.HasPrefix(content, "```"): // a fence comes along from a chat or a manual
			f.lines[i] = ""
		case badIndent.MatchString(line):
			f.fail(i+1, "this line is indented with a tab or a no-break space: use plain spaces")
		case noSpace.MatchString(line):
			f.fail(i+1, keyThenValue)
		case signedToken.MatchString(content):
			f.fail(i+1, "token starts with a sign that means something in YAML: put it in single quotes")
		case loneBackslash.MatchString(line):
			f.fail(i+1, `in double quotes a backslash starts an escape, such as \n: put the path in single quotes, or in none`)
		}
	}
}

func (f *file) parse(text string) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			line := 1
			cause := err.Error()
			if parts := syntaxError.FindStringSubmatch(cause); parts != nil {
				line, _ = strconv.Atoi(parts[1])
				cause = parts[2]
			}
			f.fail(max(line, 1), "not valid YAML (%s): check the indentation from here on, and put a value with : # [ or %% in single quotes", cause)
			return
		}
		f.section("", document.Content[0])
	}
}

func isBlank(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func (f *file) section(section string, node *yaml.Node) {
	if node.Kind != yaml.MappingNode && !isBlank(node) {
		f.fail(node.Line, "expected `key: value` lines%s, with the keys %s", strings.TrimSuffix(" under "+section, " under "), strings.Join(f.schema.under(section), ", "))
		return
	}
	for i := 0; i < len(node.Content); i += 2 {
		f.entry(section, node.Content[i], node.Content[i+1])
	}
}

func (f *file) entry(key string, name, value *yaml.Node) {
	// Between braces, a key with no space after its colon takes in its value, which may be a secret.
	if strings.Contains(name.Value, ":") {
		f.fail(name.Line, keyThenValue)
		return
	}
	for part := range strings.SplitSeq(name.Value, ".") {
		var err error
		key, err = f.schema.resolve(key, part)
		if err != nil {
			f.fail(name.Line, "%v", err)
			return
		}
	}
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	switch leaf, isLeaf := f.schema[key]; {
	case !isLeaf:
		f.section(key, value)
	case isBlank(value):
	case f.lineOf[key] != 0:
		f.fail(name.Line, "%s is already set on line %d", key, f.lineOf[key])
	default:
		f.lineOf[key] = name.Line
		f.values[key] = f.value(leaf, value)
	}
}

func (f *file) value(leaf setting, node *yaml.Node) any {
	switch leaf.value.(type) {
	case []supervisor.HC:
		return f.hcs(node)
	case *supervisor.Server:
		return f.server(node)
	case []string:
		return f.list(leaf, node)
	case watchdog.Commands:
		return strings.Join(f.list(leaf, node), ", ")
	}
	return f.scalar(leaf, node)
}

func (f *file) list(leaf setting, node *yaml.Node) []string {
	if node.Kind != yaml.SequenceNode && node.Value != "" {
		return []string{f.scalar(leaf, node)}
	} else if node.Kind == yaml.MappingNode {
		f.fail(node.Line, "%s takes a list, such as [first, second]", leaf.key)
		return nil
	}
	items := []string{}
	for _, item := range node.Content {
		items = append(items, f.scalar(leaf, cmp.Or(item.Alias, item)))
	}
	return items
}

func (f *file) scalar(leaf setting, node *yaml.Node) string {
	text := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode:
		f.fail(node.Line, "%s takes one plain value; if it has brackets or a colon, put it in single quotes", leaf.key)
	case node.Style&yaml.TaggedStyle != 0 && text == "":
		f.fail(node.Line, "%s starts with !, which means something in YAML: put it in single quotes", leaf.key)
	case strings.Contains(text, "\uFFFD"):
		f.fail(node.Line, "%s has a letter in an unknown encoding: save the file as UTF-8", leaf.key)
	case strings.IndexAny(text, "“”„‘’") == 0:
		f.fail(node.Line, "%s is in curly quotes: use straight ones, or none", leaf.key)
	case leaf.path && text != "" && !filepath.IsAbs(text) && !os.IsPathSeparator(text[0]):
		if text[0] == '~' || text[0] == '%' || text[0] == '$' {
			f.fail(node.Line, "%s starts with %q, but ~ and variables are not expanded: write the path in full", leaf.key, text[:1])
		}
		return filepath.Join(filepath.Dir(f.path), text)
	}
	return text
}
