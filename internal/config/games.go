package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hcd/internal/supervisor"
)

// These two settings name programs to run, so only a file can give them.
// No error about them quotes a value that may be a password.
const (
	hcsKey    = "supervisor.hcs"
	serverKey = "supervisor.server"
)

// fields says where the value of each key of an entry goes.
type fields map[string]any

func entryFields(entry *supervisor.Entry) fields {
	return fields{
		"start": &entry.Start, "dir": &entry.Dir, "env": &entry.Env, "program": &entry.Program, "port": &entry.Port,
		"cpus": &entry.CPUs, "priority": &entry.Priority, "before_start": &entry.BeforeStart, "after_start": &entry.AfterStart,
	}
}

func (f *file) server(node *yaml.Node) *supervisor.Server {
	if node.Kind != yaml.MappingNode {
		f.fail(node.Line, "%s has keys of its own: put `start: [arma2oaserver.exe, -port=2302]` on the next line, further in, with no dash", serverKey)
		return nil
	}
	server := supervisor.NewServer(supervisor.Entry{})
	known := entryFields(&server.Entry)
	maps.Copy(known, fields{
		"query": &server.Query, "log": &server.Log, "keep_logs": &server.KeepLogs,
		"start_within": &server.StartWithin, "kill_after": &server.KillAfter, "hcs_after": &server.HCsAfter,
		"restart_at": &server.RestartAt, "restart_within": &server.RestartWithin, "restart_after_match": &server.RestartAfterMatch,
	})
	lineOf, valid := f.fields(serverKey, node, known)
	if !valid {
		return nil
	}
	f.finishEntry(serverKey, &server.Entry, server.Faults(), lineOf, node)
	return server
}

func (f *file) hcs(list *yaml.Node) (hcs []supervisor.HC) {
	if list.Kind != yaml.SequenceNode {
		f.fail(list.Line, "%s is a list: start each HC with `- name: HC-1`, and put its other keys under the word name", hcsKey)
		return nil
	}
	if len(list.Content) > supervisor.MaxHCs {
		f.fail(list.Line, "%s has %d entries, and the limit is %d", hcsKey, len(list.Content), supervisor.MaxHCs)
		return nil
	}
	f.hcList = list
	listedOn := map[string]int{}
	for _, node := range list.Content {
		if node.Kind != yaml.MappingNode {
			f.fail(node.Line, "%s: an entry is `- name: HC-1`, with `start:` on the next line; mind the space after each colon", hcsKey)
			continue
		}
		var hc supervisor.HC
		known := entryFields(&hc.Entry)
		known["name"] = &hc.Name
		lineOf, valid := f.fields(hcsKey, node, known)
		if !valid {
			continue
		}
		faults := hc.Faults()
		if first := listedOn[hc.Name]; first != 0 && hc.Name != "" {
			faults["name"] = fmt.Sprintf("%s is already listed on line %d", hc.Name, first)
		}
		f.finishEntry(hcsKey, &hc.Entry, faults, lineOf, node)
		listedOn[hc.Name] = node.Line
		hcs = append(hcs, hc)
	}
	return hcs
}

// finishEntry reports an entry's faults, each at its line, or else gives it the usual folder.
func (f *file) finishEntry(section string, entry *supervisor.Entry, faults supervisor.Faults, lineOf map[string]int, node *yaml.Node) {
	for _, key := range slices.Sorted(maps.Keys(faults)) {
		f.fail(cmp.Or(lineOf[key], node.Line), "%s: %s", section, faults[key])
	}
	if len(faults) == 0 && entry.Dir == "" && !filepath.IsAbs(entry.Start[0]) {
		entry.Dir = filepath.Dir(f.path)
	}
}

// fields reads an entry's keys, and returns the line of each.
func (f *file) fields(section string, node *yaml.Node, known fields) (lineOf map[string]int, valid bool) {
	faultsBefore := len(f.faults)
	keys := slices.Sorted(maps.Keys(known))
	lineOf = map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		written := pair[0]
		i := slices.IndexFunc(keys, func(key string) bool { return fold(key) == fold(written.Value) })
		if i < 0 {
			f.fail(written.Line, "%s: %v", section, f.unknownField(written.Value, keys))
			continue
		}
		key := keys[i]
		if lineOf[key] != 0 {
			f.fail(written.Line, "%s: %s is already set on line %d; does the next HC lack its dash?", section, key, lineOf[key])
		}
		lineOf[key] = written.Line
		if value := cmp.Or(pair[1].Alias, pair[1]); !isBlank(value) {
			f.field(setting{key: section + ": " + key, path: key == "dir" || key == "log"}, key, value, known[key])
		}
	}
	return lineOf, len(f.faults) == faultsBefore
}

func (f *file) field(leaf setting, key string, node *yaml.Node, into any) {
	switch into := into.(type) {
	case *string:
		*into = f.scalar(leaf, node)
		if key == "priority" {
			*into = priorityNamed(*into)
		}
	case *[]string:
		if key != "env" || node.Kind != yaml.MappingNode {
			*into = f.list(leaf, node)
			return
		}
		for variable := range slices.Chunk(node.Content, 2) {
			*into = append(*into, f.scalar(leaf, variable[0])+"="+f.scalar(leaf, variable[1]))
		}
	case *[]int:
		*into = f.cpus(leaf, node)
	case *supervisor.Schedule:
		*into = f.schedule(leaf, node)
	case *int:
		parseField(f, leaf, node, into)
	case *bool:
		parseField(f, leaf, node, into)
	case *time.Duration:
		parseField(f, leaf, node, into)
	}
}

func parseField[T any](f *file, leaf setting, node *yaml.Node, into *T) {
	text := f.scalar(leaf, node)
	value, err := parseAs(*into, text)
	if err != nil {
		f.fail(node.Line, "%s is %q, %v", leaf.key, text, err)
		return
	}
	*into = value.(T)
}

// priorityNamed also knows the Task Manager's spelling.
func priorityNamed(text string) string {
	for _, name := range supervisor.Priorities {
		if fold(name) == fold(strings.ReplaceAll(text, " ", "")) {
			return name
		}
	}
	return text
}

func (f *file) unknownField(name string, keys []string) error {
	if strings.ContainsAny(name, "=:") {
		return errors.New(keyThenValue + ", and the arguments of start in square brackets")
	}
	if key, err := f.schema.resolve("supervisor", name); err == nil {
		return fmt.Errorf("%s is for all HCs: indent it as far as hcs", key)
	}
	if near := nearest(name, keys); near != "" {
		return fmt.Errorf("%q is not a key here; did you mean %s?", name, near)
	}
	return fmt.Errorf("%q is not a key here; there are %s", name, strings.Join(keys, ", "))
}

// items reads a list, which may also be one text with commas.
func (f *file) items(leaf setting, node *yaml.Node) []string {
	return strings.FieldsFunc(strings.Join(f.list(leaf, node), ","), func(r rune) bool { return r == ',' })
}

func (f *file) schedule(leaf setting, node *yaml.Node) (schedule supervisor.Schedule) {
	for _, item := range f.items(leaf, node) {
		slot, err := supervisor.ParseSlot(item)
		if err != nil {
			f.fail(node.Line, "%s %v", leaf.key, err)
		}
		schedule = append(schedule, slot)
	}
	return schedule
}

// cpus reads numbers and ranges: [4, 5] or 4-5.
func (f *file) cpus(leaf setting, node *yaml.Node) (cpus []int) {
	for _, item := range f.items(leaf, node) {
		from, to, _ := strings.Cut(strings.ReplaceAll(item, " ", ""), "-")
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(cmp.Or(to, from))
		if firstErr != nil || lastErr != nil || first > last || last > supervisor.MaxCPU {
			f.fail(node.Line, "%s has %q, but takes the numbers of cores from 0 to %d, such as [4, 5], and no mask", leaf.key, item, supervisor.MaxCPU)
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
