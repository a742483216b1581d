package sqftest

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	directivePattern = regexp.MustCompile(`^\s*#(\w+)\s*(\w*)(.*)`)
	wordPattern      = regexp.MustCompile(`"[^"]*"|\w+`)
)

// preprocessor has #include, #ifdef, #ifndef, and macros without arguments.
type preprocessor struct {
	files  fs.FS
	macros map[string]string
}

// preprocess keeps each line at its number, and starts its result with the file's name.
func preprocess(files fs.FS, file, source string) string {
	p := preprocessor{files: files, macros: map[string]string{}}
	return headerStart + file + headerEnd + p.run(file, source)
}

const (
	headerStart = `#line 1 "`
	headerEnd   = "\"\n"
)

// readFile reads a file by a script's name for it, in which case does not matter.
func readFile(files fs.FS, file string) (string, error) {
	data, err := fs.ReadFile(files, path.Clean(strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(file, `\`), `\`, "/"))))
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

func (p preprocessor) run(file, source string) string {
	source = withoutComments(source)
	if len(p.macros) == 0 && !strings.Contains(source, "#") {
		return source
	}
	var conditions []bool // of each #ifdef that is open
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		at := place{file, i + 1}
		skipping := slices.Contains(conditions, false)
		directive := directivePattern.FindStringSubmatch(line)
		lines[i] = ""
		if directive == nil {
			if !skipping {
				lines[i] = p.expand(line)
			}
			continue
		}
		word := directive[1]
		name := directive[2]
		rest := strings.TrimSpace(directive[3])
		switch {
		case word == "ifdef" || word == "ifndef":
			_, defined := p.macros[name]
			conditions = append(conditions, defined == (word == "ifdef"))
		case word == "else" && len(conditions) > 0:
			conditions[len(conditions)-1] = !conditions[len(conditions)-1]
		case word == "endif" && len(conditions) > 0:
			conditions = conditions[:len(conditions)-1]
		case skipping:
		case word == "define" && !strings.HasPrefix(directive[3], "("):
			p.macros[name] = p.expand(rest)
		case word == "include":
			lines[i] = p.include(at, strings.Trim(rest, `"`))
		default:
			at.fail("the preprocessor cannot read %q", strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, "\n")
}

// include returns a file that lies beside the one at hand, as one line.
func (p preprocessor) include(at place, name string) string {
	file := at.file[:strings.LastIndexByte(at.file, '\\')+1] + name
	source, err := readFile(p.files, file)
	if err != nil {
		at.fail("include file %s not found", file)
	}
	return strings.ReplaceAll(p.run(file, source), "\n", " ")
}

func (p preprocessor) expand(line string) string {
	return wordPattern.ReplaceAllStringFunc(line, func(word string) string {
		if value, defined := p.macros[word]; defined {
			return value
		}
		return word
	})
}

// withoutComments knows only of double quotes, as the game's preprocessor does.
func withoutComments(source string) string {
	var plain strings.Builder
	for {
		next := strings.IndexAny(source, `"/`)
		if next < 0 {
			return plain.String() + source
		}
		plain.WriteString(source[:next])
		source = source[next:]
		var part string
		switch {
		case source[0] == '"':
			part = through(source, 1, `"`)
			plain.WriteString(part)
		case strings.HasPrefix(source, "//"):
			part = strings.TrimSuffix(through(source, 2, "\n"), "\n")
		case strings.HasPrefix(source, "/*"):
			part = through(source, 2, "*/")
			plain.WriteString(strings.Repeat("\n", strings.Count(part, "\n")))
		default:
			part = "/"
			plain.WriteString(part)
		}
		source = source[len(part):]
	}
}

// through returns s up to and with the first end after some bytes, or else all of s.
func through(s string, skip int, end string) string {
	i := strings.Index(s[skip:], end)
	if i < 0 {
		return s
	}
	return s[:skip+i+len(end)]
}
