package config

import (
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

func TestClassicIsTheMissionsOwnBehaviour(t *testing.T) {
	want := Default()
	want.Delegation.Kinds["town"] = delegation.Kind{Size: 8, Spread: "round-robin", Fallback: "drop"}
	want.Delegation.Kinds["static"] = delegation.Kind{Size: 1, Spread: "balanced", Fallback: "skip"}
	want.Delegation.Kinds["team"] = delegation.Kind{Size: 10, Spread: "balanced", Fallback: "first-live"}
	sameSettings(t, mustLoad(t, "../../configs/classic.yaml"), want)
}
