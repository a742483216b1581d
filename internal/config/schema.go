package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// kindsKey is the one section whose keys are the operator's to choose.
const kindsKey = "delegation.kinds"

// setting is one leaf of a Config.
type setting struct {
	key          string
	value        any
	secret, path bool
}

// settings lists the leaves, in the order of their declaration.
func (c Config) settings() []setting { return leaves("", reflect.ValueOf(c), "") }

func leaves(key string, value reflect.Value, tag reflect.StructTag) (all []setting) {
	switch value.Kind() {
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if name := field.Tag.Get("mapstructure"); name != "" && name != "-" {
				all = append(all, leaves(child(key, name), inner, field.Tag)...)
			}
		}
	case reflect.Map:
		names := value.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			all = append(all, leaves(child(key, name.String()), value.MapIndex(name), tag)...)
		}
	default:
		all = []setting{{key, value.Interface(), tag.Get("secret") == "true", tag.Get("path") == "true"}}
	}
	return all
}

func child(section, name string) string { return strings.TrimPrefix(section+"."+name, ".") }

// schema holds the known settings, with their defaults, by key.
type schema map[string]setting

func newSchema(defaults Config) schema {
	s := schema{}
	for _, leaf := range defaults.settings() {
		s[leaf.key] = leaf
	}
	return s
}

// under returns the names directly in a section; "" is the top.
func (s schema) under(section string) (names []string) {
	for key := range s {
		if rest, ok := strings.CutPrefix(key, section+"."); ok || section == "" {
			name, _, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fold makes data_dir, data-dir and DataDir the same.
func fold(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
}

// resolve returns the key that a name stands for in a section.
func (s schema) resolve(section, name string) (string, error) {
	if section == kindsKey {
		return s.addKind(strings.ToLower(name))
	}
	names := s.under(section)
	if i := slices.IndexFunc(names, func(known string) bool { return fold(known) == fold(name) }); i >= 0 {
		return child(section, names[i]), nil
	}
	unknown := fmt.Sprintf("%q is not a setting", child(section, name))
	if near := nearest(name, names); near != "" {
		return "", fmt.Errorf("%s; did you mean %s?", unknown, child(section, near))
	}
	homes := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		parts := strings.Split(key, ".")
		for i, part := range parts {
			homes[part] = strings.Join(parts[:i+1], ".")
		}
	}
	if near := nearest(name, slices.Sorted(maps.Keys(homes))); near != "" {
		return "", fmt.Errorf("%s; did you mean %s? Check the line's indentation", unknown, homes[near])
	}
	return "", fmt.Errorf("%s; here there are %s", unknown, strings.Join(names, ", "))
}

// addKind admits a kind of work of the mission's own, unless it looks like a typo for a known one.
func (s schema) addKind(name string) (string, error) {
	key := child(kindsKey, name)
	if len(s.under(key)) > 0 {
		return key, nil
	}
	if name == "" || slices.Contains(s.under(kindsKey+".other"), name) {
		return "", fmt.Errorf("%q is not a setting: put it under a kind, such as town", key)
	}
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	for known := range Default().Delegation.Kinds {
		numbered := strings.TrimRight(name, "0123456789") == known
		if !numbered && levenshtein.ComputeDistance(name, known) == 1 || letters(name) == letters(known) {
			return "", fmt.Errorf("%q is not a setting; did you mean %s?", key, child(kindsKey, known))
		}
	}
	for _, field := range s.under(kindsKey + ".other") {
		s[child(key, field)] = setting{key: child(key, field), value: reflect.Zero(reflect.TypeOf(s[kindsKey+".other."+field].value)).Interface()}
	}
	return key, nil
}

// nearest returns the name that a word is most likely a typo for, or "".
func nearest(word string, names []string) (best string) {
	word = fold(word)
	least := max(2, len(word)/4) + 1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, fold(name))
		if len(word) >= 3 && strings.HasPrefix(fold(name), word) {
			distance = min(distance, 2)
		}
		if distance < least {
			best = name
			least = distance
		}
	}
	return best
}
