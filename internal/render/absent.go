package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/health"
	"hcd/internal/protocol/literal"
)

// IfAbsent warns that a setting is on a name which no HC in the roster bears.
func IfAbsent(w io.Writer, status api.Status, name string) {
	if !connected(status, name) {
		nearest := nearestName(status, name)
		fmt.Fprintln(w, "No HC of that name is connected now; the setting waits for one."+when(nearest != "", " The nearest name is %q.", nearest))
	}
}

// nearestName returns the HC that was most likely meant, by a typo or by its owner id, or "".
func nearestName(status api.Status, name string) string {
	if slices.ContainsFunc(status.Incidents, func(i health.Incident) bool { return i.Name == name }) {
		return "" // it is known, and away
	}
	var names []string
	for _, hc := range status.HCs {
		if strconv.Itoa(hc.Owner) == name {
			return hc.Name
		}
		names = append(names, hc.Name)
	}
	names = append(names, slices.Sorted(maps.Keys(status.Settings.Drained))...)
	names = slices.DeleteFunc(names, func(known string) bool { return known == name })
	if len(names) == 0 {
		return ""
	}
	distance := func(known string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known))
	}
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

// absentees lists the settings that the table of HCs does not show, such as one on a misspelt name.
func absentees(w io.Writer, status api.Status) {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(status.Settings.Drained)) {
		if !connected(status, name) {
			settings = append(settings, name+" is drained")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(status.Settings.Weights)) {
		if !connected(status, name) {
			settings = append(settings, fmt.Sprint(name, " has weight ", status.Settings.Weights[name]))
		}
	}
	if len(settings) > 0 {
		fmt.Fprintln(w, "Not connected:", literal.Text(strings.Join(settings, ", ")))
	}
}

// connected reports whether an HC in the roster bears the name.
func connected(status api.Status, name string) bool {
	return slices.ContainsFunc(status.HCs, func(hc delegation.HC) bool { return hc.Name == name })
}
