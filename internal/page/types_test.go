package page_test

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/report"
	"hcd/registry"
	"hcd/watchdog/groups"
)

// tsc holds the modules to types.d.ts, and this holds types.d.ts to the API.
func TestTypesAreThoseOfTheAPI(t *testing.T) {
	text, err := os.ReadFile("types.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	types := declarations{t: t, text: regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(text), "")}
	for name, answer := range map[string]any{
		"Status": api.Status{}, "FleetEvent": registry.Event{}, "Samples": api.History{}, "Timeline": api.Timeline{},
		"Week": report.WeekSummary{}, "Match": report.Summary{}, "World": groups.Status{},
	} {
		types.compare(name, name, reflect.TypeOf(answer))
	}
}

// declarations reads as much TypeScript as types.d.ts uses for the API.
type declarations struct {
	t    *testing.T
	text string
}

// A member's type may have one level of braces.
var member = regexp.MustCompile(`(\w+)(\??): ((?:[^;{}]|\{[^{}]*\})+)`)

func (d declarations) compare(path, declared string, actual reflect.Type) {
	declared = strings.TrimSuffix(strings.TrimSpace(declared), " | null")
	if actual.Kind() == reflect.Pointer {
		actual = actual.Elem()
	}
	element, isList := strings.CutSuffix(declared, "[]")
	switch {
	case actual == reflect.TypeFor[time.Time]():
		d.expect(path, declared, "Stamp")
	case actual.Kind() == reflect.Struct:
		d.compareMembers(path, declared, actual)
	case actual.Kind() == reflect.Slice && isList:
		d.compare(path, element, actual.Elem())
	case actual.Kind() == reflect.Array:
		d.expect(path, declared, "Position")
	case actual.Kind() == reflect.Map:
		d.expect(path, declared, "Record<.*>")
	case actual.Kind() == reflect.String:
		d.expect(path, declared, `string|".*"`)
	case actual.Kind() == reflect.Bool:
		d.expect(path, declared, "boolean")
	case actual.ConvertibleTo(reflect.TypeFor[float64]()):
		d.expect(path, declared, "number|Time")
	default:
		d.t.Errorf("%s is declared as %s, and is a %s", path, declared, actual)
	}
}

func (d declarations) expect(path, declared, pattern string) {
	if !regexp.MustCompile("^(" + pattern + ")$").MatchString(declared) {
		d.t.Errorf("%s is declared as %s, want %s", path, declared, pattern)
	}
}

func (d declarations) compareMembers(path, declared string, actual reflect.Type) {
	members := member.FindAllStringSubmatch(d.bodyOf(declared), -1)
	if len(members) == 0 {
		d.t.Errorf("%s is declared as %s, and is an object", path, declared)
	}
	fields := jsonFields(actual)
	for _, m := range members {
		name := m[1]
		field, exists := fields[name]
		if !exists {
			d.t.Errorf("the API has no %s.%s", path, name)
			continue
		}
		// A pointer or a time is left out only in the reports of logs.
		if m[2] == "" && strings.HasSuffix(field.Tag.Get("json"), ",omitempty") && field.Type.Kind() != reflect.Pointer {
			d.t.Errorf("the API leaves out an empty %s.%s, so it needs a question mark", path, name)
		}
		d.compare(path+"."+name, m[3], field.Type)
	}
}

// bodyOf joins the members of a type such as `Load & { share: number }`, with those that it inherits.
func (d declarations) bodyOf(declared string) (body string) {
	for part := range strings.SplitSeq(strings.Trim(declared, "()"), " & ") {
		named := regexp.MustCompile(`(?s)interface ` + regexp.QuoteMeta(part) + `(?: extends (\w+))? \{(.*?)\n\}`).FindStringSubmatch(d.text)
		if named != nil {
			body += named[2] + d.bodyOf(named[1])
		} else {
			body += strings.Trim(part, "{}") + ";"
		}
	}
	return body
}

// jsonFields lists a struct's fields by their names in JSON. Its own hide those of an embedded struct.
func jsonFields(object reflect.Type) map[string]reflect.StructField {
	own := map[string]reflect.StructField{}
	all := map[string]reflect.StructField{}
	for i := range object.NumField() {
		field := object.Field(i)
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			own[name] = field
		} else if field.Anonymous {
			maps.Copy(all, jsonFields(field.Type))
		}
	}
	maps.Copy(all, own)
	return all
}
