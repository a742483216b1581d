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

var (
	supervisorLine = regexp.MustCompile(`(?im)^supervisor *: *(#.*)?\n((?: *(#.*)?\n)*)( +)?`)
	emptyHCsLine   = regexp.MustCompile(`(?im)^ +#?hcs *: *(\[ *\])? *\n`)
)

// AddHCs adds entries to the supervisor's list in the configuration file, and makes the file if there is none.
func (c Config) AddHCs(hcs []supervisor.HC) error {
	path := c.Source.Places.Config
	text, err := readText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	before, err := parseFile(path, text, newSchema(Default()))
	if err != nil {
		return err
	}
	text = withHCs(text, before.hcList, hcs)
	after, err := parseFile(path, text, newSchema(Default()))
	had, _ := before.values[hcsKey].([]supervisor.HC)
	if has, _ := after.values[hcsKey].([]supervisor.HC); err != nil || len(has) != len(had)+len(hcs) {
		return fmt.Errorf("cannot edit %s as it is laid out; add the entries in an editor", path)
	}
	err = writeText(path, text)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("run this as an administrator (%w)", err)
	}
	return err
}

// withHCs leaves every other line as it is, comments included.
func withHCs(text string, list *yaml.Node, hcs []supervisor.HC) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if list != nil && len(list.Content) > 0 {
		lines := strings.SplitAfter(text, "\n")
		last := list
		for len(last.Content) > 0 {
			last = last.Content[len(last.Content)-1]
		}
		return strings.Join(slices.Insert(lines, last.Line, formatHCs(hcs, strings.Repeat(" ", list.Column-1))), "")
	}
	at := supervisorLine.FindStringSubmatchIndex(text)
	if at == nil {
		return strings.TrimLeft(text+"\n", "\n") + "supervisor:\n  hcs:\n" + formatHCs(hcs, "    ")
	}
	indent := "  "
	if at[8] >= 0 {
		indent = text[at[8]:at[9]]
	}
	from, to := at[4], at[4]
	if empty := emptyHCsLine.FindStringIndex(text[from:]); empty != nil {
		from, to = from+empty[0], from+empty[1]
	}
	return text[:from] + indent + "hcs:\n" + formatHCs(hcs, indent+"  ") + text[to:]
}

// formatHCs returns entries as they stand in a file, passwords included.
func formatHCs(hcs []supervisor.HC, indent string) string {
	var text strings.Builder
	for _, hc := range hcs {
		fmt.Fprintf(&text, "%s- name: %s\n", indent, yamlValue(hc.Name))
		line := func(key, value string, given bool) {
			if given {
				fmt.Fprintf(&text, "%s  %s: %s\n", indent, key, value)
			}
		}
		line("start", yamlValue(hc.Start), true)
		line("dir", yamlValue(hc.Dir), hc.Dir != "")
		line("env", yamlValue(hc.Env), len(hc.Env) > 0)
		line("program", yamlValue(hc.Program), hc.Program != "")
		line("cpus", strings.ReplaceAll(fmt.Sprint(hc.CPUs), " ", ", "), len(hc.CPUs) > 0)
		line("priority", hc.Priority, hc.Priority != "")
	}
	return text.String()
}
