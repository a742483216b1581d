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

	"go.yaml.in/yaml/v3"

	"hcd/internal/supervisor"
)

// hcsKey is the one setting that is a list of entries. Only a file can give it.
const hcsKey = "supervisor.hcs"

var hcKeys = []string{"name", "start", "dir", "env", "program", "cpus", "priority"}

// hcs reads the supervisor's list. No error quotes a value that may be a password.
func (f *file) hcs(list *yaml.Node) (hcs []supervisor.HC) {
	if list.Kind != yaml.SequenceNode {
		f.fail(list.Line, "%s is a list: start each HC with `- name: HC-1`, and put its other keys under the word name", hcsKey)
		return nil
	} else if len(list.Content) > supervisor.MaxHCs {
		f.fail(list.Line, "%s has %d entries, and the limit is %d", hcsKey, len(list.Content), supervisor.MaxHCs)
		return nil
	}
	f.hcList = list
	listedOn := map[string]int{}
	for _, entry := range list.Content {
		before := len(f.faults)
		hc, lineOf := f.hc(entry)
		if len(f.faults) > before {
			continue
		}
		faults := hc.Faults()
		if first := listedOn[hc.Name]; first != 0 && hc.Name != "" {
			faults["name"] = fmt.Sprintf("%s is already listed on line %d", hc.Name, first)
		}
		for _, key := range slices.Sorted(maps.Keys(faults)) {
			f.fail(cmp.Or(lineOf[key], entry.Line), "%s: %s", hcsKey, faults[key])
		}
		if len(faults) == 0 && hc.Dir == "" && !filepath.IsAbs(hc.Start[0]) {
			hc.Dir = filepath.Dir(f.path)
		}
		hcs, listedOn[hc.Name] = append(hcs, hc), entry.Line
	}
	return hcs
}

func (f *file) hc(entry *yaml.Node) (hc supervisor.HC, lineOf map[string]int) {
	if entry.Kind != yaml.MappingNode {
		f.fail(entry.Line, "%s: an entry is `- name: HC-1`, with `start:` on the next line; mind the space after each colon", hcsKey)
		return hc, nil
	}
	lineOf = map[string]int{}
	for pair := range slices.Chunk(entry.Content, 2) {
		key, line, value := fold(pair[0].Value), pair[0].Line, cmp.Or(pair[1].Alias, pair[1])
		if lineOf[key] != 0 {
			f.fail(line, "%s: %s is already set on line %d; does the next HC lack its dash?", hcsKey, key, lineOf[key])
		}
		lineOf[key] = line
		leaf := setting{key: hcsKey + ": " + key, value: []string{}, path: key == "dir"}
		switch {
		case !slices.Contains(hcKeys, key):
			f.fail(line, "%s: %v", hcsKey, f.unknownHCKey(pair[0].Value))
		case isBlank(value):
		case key == "name":
			hc.Name = f.scalar(leaf, value)
		case key == "dir":
			hc.Dir = f.scalar(leaf, value)
		case key == "program":
			hc.Program = f.scalar(leaf, value)
		case key == "priority":
			hc.Priority = f.scalar(leaf, value)
			if i := slices.IndexFunc(supervisor.Priorities, func(name string) bool { return fold(name) == fold(strings.ReplaceAll(hc.Priority, " ", "")) }); i >= 0 {
				hc.Priority = supervisor.Priorities[i]
			}
		case key == "start":
			hc.Start = f.list(leaf, value)
		case key == "env" && value.Kind == yaml.MappingNode:
			for variable := range slices.Chunk(value.Content, 2) {
				hc.Env = append(hc.Env, f.scalar(leaf, variable[0])+"="+f.scalar(leaf, variable[1]))
			}
		case key == "env":
			hc.Env = f.list(leaf, value)
		case key == "cpus":
			hc.CPUs = f.cpus(leaf, value)
		}
	}
	return hc, lineOf
}

func (f *file) unknownHCKey(name string) error {
	if strings.ContainsAny(name, "=:") {
		return errors.New(keyThenValue + ", and the arguments of start in square brackets")
	}
	if near := nearest(name, hcKeys); near != "" {
		return fmt.Errorf("%q is not a key of an HC; did you mean %s?", name, near)
	}
	if key, err := f.schema.resolve("supervisor", name); err == nil {
		return fmt.Errorf("%s is for all HCs: indent it as far as hcs", key)
	}
	return fmt.Errorf("%q is not a key of an HC; there are %s", name, strings.Join(hcKeys, ", "))
}

// cpus reads numbers and ranges: [4, 5] or 4-5.
func (f *file) cpus(leaf setting, node *yaml.Node) (cpus []int) {
	for item := range strings.SplitSeq(strings.Join(f.list(leaf, node), ","), ",") {
		if item = strings.ReplaceAll(item, " ", ""); item == "" {
			continue
		}
		from, to, _ := strings.Cut(item, "-")
		first, err := strconv.Atoi(from)
		last, err2 := strconv.Atoi(cmp.Or(to, from))
		if err != nil || err2 != nil || first > last || last > supervisor.MaxCPU {
			f.fail(node.Line, "%s has %q, but takes the numbers of cores from 0 to %d, such as [4, 5], and no mask", leaf.key, item, supervisor.MaxCPU)
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
