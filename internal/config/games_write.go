package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hcd/internal/supervisor"
)

// supervisorLine matches the section's first line, any comments under it, and the indentation of its first key.
var supervisorLine = regexp.MustCompile(`(?im)^supervisor *: *(#.*)?\n((?: *(#.*)?\n)*)( +)?`)

// AddGames adds a server, unless that is nil, and HCs to the supervisor's settings in the configuration file.
// It leaves every other line as it is, comments included, and makes the file if there is none.
func (c Config) AddGames(server *supervisor.Server, hcs []supervisor.HC) error {
	if server == nil && len(hcs) == 0 {
		return nil
	}
	path := c.Source.Places.Config
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	before, err := parseFile(path, text, newSchema(Default()))
	if err != nil {
		return err
	}
	if len(hcs) > 0 {
		text = withHCs(text, before.hcList, hcs)
	}
	if server != nil {
		text = withKey(text, "server", formatEntry(server.Entry))
	}
	after, err := parseFile(path, text, newSchema(Default()))
	had, _ := before.values[hcsKey].([]supervisor.HC)
	has, _ := after.values[hcsKey].([]supervisor.HC)
	if err != nil || len(has) != len(had)+len(hcs) {
		return errors.Join(fmt.Errorf("cannot edit %s as it is laid out; add the entries in an editor", path), err)
	}
	err = writeText(path, text)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("run this as an administrator (%w)", err)
	}
	return err
}

func withHCs(text string, list *yaml.Node, hcs []supervisor.HC) string {
	if list == nil || len(list.Content) == 0 {
		return withKey(text, "hcs", formatHCs(hcs))
	}
	last := list
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	added := indented(strings.Repeat(" ", list.Column-1), formatHCs(hcs))
	return strings.Join(slices.Insert(strings.SplitAfter(text, "\n"), last.Line, added), "")
}

// withKey gives a key of the supervisor's section a value of several lines. The key must be absent or empty.
func withKey(text, key, value string) string {
	block := key + ":\n" + indented("  ", value)
	section := supervisorLine.FindStringSubmatchIndex(text)
	if section == nil {
		return strings.TrimLeft(text+"\n", "\n") + "supervisor:\n" + indented("  ", block)
	}
	indent := "  "
	if section[8] >= 0 {
		indent = text[section[8]:section[9]]
	}
	head := text[:section[4]]
	rest := text[section[4]:]
	emptyKey := regexp.MustCompile(`(?im)^ +#?` + key + ` *: *(\[ *\])? *\n`)
	if at := emptyKey.FindStringIndex(rest); at != nil {
		head += rest[:at[0]]
		rest = rest[at[1]:]
	}
	return head + indented(indent, block) + rest
}

func indented(indent, text string) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		result.WriteString(indent + line)
	}
	return result.String()
}

func formatHCs(hcs []supervisor.HC) string {
	var text strings.Builder
	for _, hc := range hcs {
		fmt.Fprintf(&text, "- name: %s\n%s", yamlValue(hc.Name), indented("  ", formatEntry(hc.Entry)))
	}
	return text.String()
}

// formatEntry returns what can be known of a running game as it stands in a file, passwords included.
func formatEntry(entry supervisor.Entry) string {
	var text strings.Builder
	line := func(key, value string, given bool) {
		if given {
			fmt.Fprintf(&text, "%s: %s\n", key, value)
		}
	}
	line("start", yamlValue(entry.Start), true)
	line("dir", yamlValue(entry.Dir), entry.Dir != "")
	line("env", yamlValue(entry.Env), len(entry.Env) > 0)
	line("program", yamlValue(entry.Program), entry.Program != "")
	line("port", fmt.Sprint(entry.Port), entry.Port != 0)
	line("cpus", strings.ReplaceAll(fmt.Sprint(entry.CPUs), " ", ", "), len(entry.CPUs) > 0)
	line("priority", entry.Priority, entry.Priority != "")
	return text.String()
}
