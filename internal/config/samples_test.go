package config

import (
	"cmp"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"hcd/delegation"
)

// varies holds the settings whose default depends on the host.
var varies = map[string]bool{"name": true, "data_dir": true}

func TestSamplesShowEverySettingWithItsDefault(t *testing.T) {
	shown := map[string]string{}
	var all string
	for _, role := range []string{RoleServer, RoleHC, RoleClient} {
		path, want := "../../configs/"+role+".yaml", Default()
		want.Role = role
		sameSettings(t, mustLoad(t, path), want)

		text := regexp.MustCompile(`(?m)^( *)#(\w)`).ReplaceAllString(read(t, path), "$1$2")
		uncommented := mustLoad(t, fileOf(t, text))
		sameSettings(t, uncommented, want)
		for key, origin := range uncommented.Source.origins {
			shown[key] = origin
		}
		all += text
	}
	for key, leaf := range newSchema(Default()) {
		blank := (varies[key] || leaf.text() == "") && regexp.MustCompile(`(?m)^ *`+key[strings.LastIndex(key, ".")+1:]+`:$`).MatchString(all)
		if shown[key] == "" && !blank {
			t.Errorf("no sample in configs/ shows %s", key)
		}
	}
}

// documented returns the defaults in a page's tables, by key. A row may hold several.
func documented(t *testing.T, page, section string) map[string]string {
	code, defaults := regexp.MustCompile("`([^`]*)`"), map[string]string{}
	_, text, _ := strings.Cut(read(t, "../../docs/"+page), section)
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\| (.*?) \\|").FindAllStringSubmatch(text, -1) {
		values := code.FindAllStringSubmatch(row[2], -1)
		for i, key := range code.FindAllStringSubmatch(row[1], -1) {
			if defaults[key[1]] = "none"; i < len(values) {
				defaults[key[1]] = values[i][1]
			}
		}
	}
	return defaults
}

func TestDocsListEverySettingWithItsDefault(t *testing.T) {
	known, general, watchdog := newSchema(Default()), documented(t, "settings.md", "## Node"), documented(t, "watchdog.md", "## Settings")
	for key := range general {
		if _, ok := known[key]; !ok {
			t.Errorf("docs/settings.md lists %s, which is no setting", key)
		}
	}
	for key, leaf := range known {
		text := general[key]
		if name, ok := strings.CutPrefix(key, "watchdog."); ok {
			text = watchdog[name]
		}
		if strings.HasPrefix(key, kindsKey) || varies[key] && text != "" || text == cmp.Or(leaf.text(), "none") {
			continue
		}
		if value, err := leaf.parse(text); text == "" || err != nil || !reflect.DeepEqual(value, leaf.value) {
			t.Errorf("the docs give %s as %q, and its default is %q", key, text, leaf.text())
		}
	}
}

func TestClassicIsTheMissionsOwnBehaviour(t *testing.T) {
	want := Default()
	want.Delegation.Kinds["town"] = delegation.Kind{Size: 8, Spread: "round-robin", Fallback: "drop"}
	want.Delegation.Kinds["static"] = delegation.Kind{Size: 1, Spread: "balanced", Fallback: "skip"}
	want.Delegation.Kinds["team"] = delegation.Kind{Size: 10, Spread: "balanced", Fallback: "first-live"}
	sameSettings(t, mustLoad(t, "../../configs/classic.yaml"), want)
}
