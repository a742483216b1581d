package mission

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hcd/internal/game"
)

// BattlEye's filters have a rule on each line: a digit, a keyword, and exceptions, as in
//
//	5 "" !="exact_name" !part_of_a_name
//
// A digit from 4 up kicks whoever sends something that matches the keyword and no exception.
const (
	variableFilter = "publicvariable.txt"
	scriptFilter   = "scripts.txt"

	// endMark is an exception for a variable that does not exist. It ends those that hcd added to a rule,
	// which follow the keyword at once. So uninstall never takes one of the operator's.
	endMark = ` !="hcd_end_of_list"`

	pattern = `(=?)("(?:\\.|[^"\\\r\n])*"|[^\s!"]\S*)`
)

var (
	kickRule   = regexp.MustCompile(`(?m)^[ \t]*[4-7](?:[ \t]*` + pattern + `)?([^\r\n]*)`)
	exception  = regexp.MustCompile(`!` + pattern)
	addedByHcd = regexp.MustCompile(`( !="hcd_\w+")+` + endMark)
)

// matches applies a keyword or an exception to a name. Each is a regular expression, of which BattlEye knows more kinds than Go.
func matches(equals, written []byte, name string) (bool, error) {
	expression := strings.Trim(string(written), `"`)
	if len(equals) > 0 {
		expression = "^(?:" + expression + ")$"
	}
	return regexp.MatchString("(?i)"+expression, name)
}

// kicksFor applies a match of kickRule to a name. In doubt it says yes, since a needless exception does no harm.
func kicksFor(rule [][]byte, name string) bool {
	for _, e := range exception.FindAllSubmatch(rule[3], -1) {
		if excepted, _ := matches(e[1], e[2], name); excepted {
			return false
		}
	}
	matched, err := matches(rule[1], rule[2], name)
	return matched || err != nil
}

// withExceptions returns the filter with exceptions for the variables that it would kick for.
func withExceptions(filter text, variables []string) text {
	for _, at := range slices.Backward(kickRule.FindAllSubmatchIndex(filter.ascii, -1)) {
		rule := kickRule.FindSubmatch(filter.ascii[at[0]:at[1]])
		added := ""
		for _, name := range variables {
			if kicksFor(rule, name) {
				added += fmt.Sprintf(" !=%q", name)
			}
		}
		if added != "" {
			afterKeyword := at[1] - len(rule[3])
			filter = filter.splice(afterKeyword, afterKeyword, added+endMark)
		}
	}
	return filter
}

func withoutExceptions(filter text) text {
	for _, at := range slices.Backward(addedByHcd.FindAllIndex(filter.ascii, -1)) {
		filter = filter.splice(at[0], at[1], "")
	}
	return filter
}

// battlEye is the filters of one game.
type battlEye struct {
	// folder holds them. If it is "", they are looked for around gameFolder, unless that is "" too.
	folder     string
	gameFolder string
	game       game.Game
	variables  []string
}

// open lets hcd's variables through.
func (b battlEye) open(p *plan) error {
	err := b.edit(p, "lets hcd's variables through", func(filter text) text {
		if bytes.Equal(withExceptions(filter, b.variables).body, filter.body) {
			return filter
		}
		return withExceptions(withoutExceptions(filter), b.variables)
	})
	if err != nil {
		return err
	}
	filters, err := b.filters(scriptFilter)
	for _, filter := range filters {
		if words := kickingWords(decode(filter.content), p.release); len(words) > 0 {
			p.notef("%s may kick players and HCs for these words in hcd's scripts: %s; if BattlEye is on, add exceptions for them there",
				filter.name, strings.Join(words, ", "))
		}
	}
	return err
}

func (b battlEye) restore(p *plan) error {
	return b.edit(p, "no longer names hcd's variables", withoutExceptions)
}

func (b battlEye) edit(p *plan, detail string, edit func(text) text) error {
	filters, err := b.filters(variableFilter)
	for _, filter := range filters {
		if after := edit(decode(filter.content)).content(); !bytes.Equal(after, filter.content) {
			p.inGame = append(p.inGame, change{
				name: filter.name, before: filter.content, after: after,
				reason: "kicks HCs and players for hcd's variables", detail: detail,
			})
		}
	}
	return err
}

// kickingWords returns the keywords of a filter for scripts that occur in these. They are plain text.
func kickingWords(filter text, scripts tree) []string {
	var all []byte
	for _, script := range scripts {
		all = append(all, bytes.ToLower(script.content)...)
	}
	var words []string
	for _, rule := range kickRule.FindAllSubmatch(filter.ascii, -1) {
		word := bytes.Trim(rule[2], `"`)
		if len(word) > 0 && bytes.Contains(all, bytes.ToLower(word)) {
			words = append(words, string(word))
		}
	}
	return words
}

// filters reads the filters of that name. Each file is named by its path.
func (b battlEye) filters(name string) ([]file, error) {
	folders, err := b.folders()
	if err != nil {
		return nil, err
	}
	var filters []file
	for _, dir := range folders {
		if !holds(dir, name) {
			continue
		}
		path, err := spelt(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		filters = append(filters, file{name: path, content: content})
	}
	return filters, nil
}

// folders returns where BattlEye may be: in the game's folder, or in a profile's, which is
// a folder within that, or the user's.
func (b battlEye) folders() ([]string, error) {
	if b.folder != "" {
		dir, _, err := locate(b.folder)
		if err != nil || !holds(dir, variableFilter) {
			return nil, fmt.Errorf("--battleye: %w", cmp.Or(err, fmt.Errorf("%s is no folder that holds %s", dir, variableFilter)))
		}
		return []string{dir}, nil
	}
	if b.gameFolder == "" {
		return nil, nil
	}
	dir, err := locateFolder(b.gameFolder)
	if err != nil {
		return nil, err
	}
	profiles := []string{dir, game.Command{Game: b.game}.LogFolder(dir, os.Getenv("LOCALAPPDATA"))}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			profiles = append(profiles, filepath.Join(dir, entry.Name()))
		}
	}
	var folders []string
	for _, profile := range profiles {
		if holds(profile, "BattlEye") {
			folder, _ := spelt(filepath.Join(profile, "BattlEye"))
			folders = append(folders, folder)
		}
	}
	return folders, err
}
