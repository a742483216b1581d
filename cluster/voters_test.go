package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Each node of a fleet is a letter: its case says whether it votes, and the first voter leads.
//
//	V v  fit          D d  down        O  down for long
//	L l  leaving      n    not seated  w  the wiped return of the first D
func TestVoters(t *testing.T) {
	for before, want := range map[string]string{
		"V":       "V",
		"Vn":      "Vv",
		"Vnn":     "VVV",
		"Vnnn":    "VVVv",
		"Vnnnnnn": "VVVVVvv",
		"Vdn":     "Vdv",
		"VVD":     "VVD",
		"VVO":     "VVO",
		"VVDv":    "VVDv",
		"VVOv":    "VVoV",
		"VVVOO":   "VVVOO",
		"VVVOOv":  "VVVoOV",
		"VVDw":    "VVV",
		"VVL":     "Vv",
		"VVLv":    "VVV",
		"VLD":     "Vd",
		"Lv":      "V",
		"Vl":      "V",
		"L":       "L",
		"VVVVL":   "VvVV",
	} {
		if got := arrange(t, before); got != want {
			t.Errorf("%s became %s, want %s", before, got, want)
		}
	}
}

func arrange(t *testing.T, fleet string) string {
	var nodes []candidate
	for i, letter := range fleet {
		is := func(letters string) bool { return strings.ContainsRune(letters, letter) }
		c := candidate{
			id: fmt.Sprint(i), name: fmt.Sprint(i), leader: i == 0, inRaftConfig: !is("nw"), voter: is("VDOL"),
			alive: !is("DdO"), fit: is("VvLl"), overdue: is("O"), leaving: is("Ll"),
		}
		if is("w") {
			c.name = fmt.Sprint(strings.Index(fleet, "D"))
		}
		nodes = append(nodes, c)
	}
	for range 20 {
		next, chosen := nextMove(nodes)
		i := slices.Index(nodes, chosen)
		switch next {
		case stay:
			return letters(nodes)
		case admit:
			nodes[i].inRaftConfig, nodes[i].fit = true, true
		case promote, demote:
			nodes[i].voter = next == promote
		case remove:
			nodes = slices.Delete(nodes, i, i+1)
		}
		if now := letters(nodes); strings.Count(now, "V")+strings.Count(now, "L") <= strings.Count(now, "D")+strings.Count(now, "O") {
			t.Errorf("%s has no majority at %s", fleet, now)
		}
	}
	return "no end of changes"
}

func letters(nodes []candidate) (fleet string) {
	for _, c := range nodes {
		letter := "v"
		switch {
		case c.leaving:
			letter = "l"
		case c.overdue:
			letter = "o"
		case !c.alive:
			letter = "d"
		}
		if c.voter {
			letter = strings.ToUpper(letter)
		}
		fleet += letter
	}
	return fleet
}
