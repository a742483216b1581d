package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the table of settings into the manual")

// explained is a run of settings in a sample, with the comment above them.
type explained struct {
	keys    []string
	meaning string
}

var (
	sampleKey     = regexp.MustCompile(`^( *)#?(\w+):`)
	sampleComment = regexp.MustCompile(`^ *# (\S.*)`)
)

// explanations reads a sample. An empty line ends a comment that no setting follows.
func explanations(sample string) (all []explained) {
	var path, comment []string
	for line := range strings.Lines(sample) {
		if found := sampleComment.FindStringSubmatch(line); found != nil {
			comment = append(comment, found[1])
			continue
		}
		if found := sampleKey.FindStringSubmatch(line); found != nil {
			path = append(path[:len(found[1])/2], found[2])
			if comment != nil {
				all = append(all, explained{meaning: strings.Join(comment, " ")})
			}
			last := &all[len(all)-1]
			last.keys = append(last.keys, strings.Join(path, "."))
		}
		if !strings.Contains(line, "#  ") {
			comment = nil
		}
	}
	return all
}

// settingsTable takes the keys and defaults from the code, and their meanings from the samples.
func settingsTable(t *testing.T) string {
	left := newSchema(Default())
	var table strings.Builder
	table.WriteString("| setting | default | meaning |\n| --- | --- | --- |\n")
	for _, entry := range explanations(read(t, "../../configs/server.yaml") + read(t, "../../configs/client.yaml")) {
		var keys, defaults []string
		for _, key := range entry.keys {
			if leaf, unlisted := left[key]; unlisted {
				keys = append(keys, "`"+key+"`")
				defaults = append(defaults, shownDefault(leaf))
				delete(left, key)
			}
		}
		if keys != nil {
			fmt.Fprintf(&table, "| %s | %s | %s |\n", strings.Join(keys, ", "), strings.Join(defaults, ", "), entry.meaning)
		}
	}
	for key := range left {
		if !strings.HasPrefix(key, kindsKey) { // The page on placement has those.
			t.Error("no sample explains", key)
		}
	}
	return table.String()
}

func shownDefault(leaf setting) string {
	if varies[leaf.key] {
		return ""
	}
	return cmp.Or(leaf.text(), "none")
}

func TestTheManualListsEverySetting(t *testing.T) {
	const page, marker = "../../docs/settings.md", "<!-- Made by: go test ./internal/config -run Manual -update -->\n\n"
	text, table, _ := strings.Cut(read(t, page), marker)
	want := settingsTable(t)
	if *update {
		if err := os.WriteFile(page, []byte(text+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != want {
		t.Error("the table in docs/settings.md is out of date: run this test with -update")
	}
}
