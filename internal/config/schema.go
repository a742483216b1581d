package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"hcd/internal/supervisor"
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

// addKind admits a kind of work of the mission's own, unless it looks like a slip for a known one.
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

// nearest returns the name that a word is most likely a slip for, or "".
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

// parse turns what was written into a value of the setting's type. An error reads on from "is ...".
func (s setting) parse(text string) (any, error) {
	text = strings.TrimSpace(text)
	switch s.value.(type) {
	case time.Duration:
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			return nil, fmt.Errorf("which has no unit: write %[1]ss for seconds, %[1]sms for milliseconds or %[1]sm for minutes", text)
		}
		duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		return duration, reword(err, "not a duration such as 250ms, 1.5s or 2m")
	case int:
		number, err := strconv.Atoi(text)
		return number, reword(err, "not a whole number")
	case float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("not a number such as 12 or 12.5")
		}
		return number, nil
	case bool:
		on, known := map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}[strings.ToLower(text)]
		if !known {
			return nil, errors.New("not true or false")
		}
		return on, nil
	case []supervisor.HC:
		return nil, errors.New("but only the file can list HCs")
	case *supervisor.Server:
		return nil, errors.New("but only the file can name the game server")
	case []string:
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		return items, nil
	}
	return text, nil
}

func reword(err error, words string) error {
	if err != nil {
		return errors.New(words)
	}
	return nil
}

// text returns the value as it would be written in a file.
func (s setting) text() string {
	switch value := s.value.(type) {
	case time.Duration:
		return durationText(value)
	case []string:
		return "[" + strings.Join(value, ", ") + "]"
	case []supervisor.HC:
		commands := make([]string, len(value))
		for i, hc := range value {
			commands[i] = hc.Name + ": " + hc.Command()
		}
		return strings.Join(commands, "; ")
	}
	return fmt.Sprint(s.value)
}

// durationText writes a duration as a person would in the file: in one unit.
func durationText(d time.Duration) string {
	switch {
	case d < time.Minute || d%time.Second != 0:
		return d.String()
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	default:
		return fmt.Sprintf("%ds", d/time.Second)
	}
}
