package groups

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/watchdog"
)

func truck(id string) Group {
	return Group{ID: id, Position: Position{1000, 1000}, Destination: Position{3000, 1000}, Vehicle: "Ural"}
}

// play surveys one truck every 15 s for five minutes, as change has it at each time.
// It returns when episodes began and ended, and when the truck was to be recovered.
func play(change func(second int, g *Group)) string {
	config := watchdog.DefaultConfig()
	config.Groups.Recover = true
	var t tracker
	var log []string
	wasStuck := false
	for second := 0; second <= 300; second += 15 {
		g := truck("a")
		change(second, &g)
		began, toRecover := t.survey(&config, Survey{Time: time.Duration(second) * time.Second, Groups: []Group{g}}, 4000)
		stuck := t.groups["a"] != nil && t.groups["a"].stuck != nil
		for word, happened := range map[string]bool{"stuck": len(began) > 0, "free": wasStuck && !stuck} {
			if happened {
				log = append(log, fmt.Sprint(word, " ", second))
			}
		}
		if wasStuck = stuck; len(toRecover) > 0 {
			log = append(log, fmt.Sprint("recover ", second))
		}
	}
	return strings.Join(log, ", ")
}

func TestEpisodesAndRecoveries(t *testing.T) {
	const forGood = "stuck 90, recover 90, recover 210"
	between := func(from, to int, change func(*Group)) func(int, *Group) {
		return func(second int, g *Group) {
			if second >= from && second <= to {
				change(g)
			}
		}
	}
	for name, c := range map[string]struct {
		change func(int, *Group)
		want   string
	}{
		"stands":                  {func(int, *Group) {}, forGood},
		"rocks by 10 m":           {func(s int, g *Group) { g.Position[0] += float64(s % 2 * 10) }, forGood},
		"rocks by more":           {func(s int, g *Group) { g.Position[0] += float64(s%2) * 10.1 }, ""},
		"crawls":                  {func(s int, g *Group) { g.Position[0] += float64(s) * 0.12 }, ""},
		"gets new orders":         {func(s int, g *Group) { g.Destination[1] += float64(s * 10) }, forGood},
		"is 50 m from its goal":   {func(_ int, g *Group) { g.Destination[0] = 1050 }, ""},
		"is 51 m from it":         {func(_ int, g *Group) { g.Destination[0] = 1051 }, forGood},
		"hovers over it":          {func(_ int, g *Group) { g.Position = Position{3000, 1000, 200} }, ""},
		"has none":                {func(_ int, g *Group) { g.Destination = Position{0, 0, 1e9} }, ""},
		"has none once":           {between(45, 45, func(g *Group) { g.Destination = Position{} }), "stuck 150, recover 150, recover 270"},
		"fights once":             {between(45, 45, func(g *Group) { g.Fighting = true }), "stuck 150, recover 150, recover 270"},
		"fights once it is stuck": {between(105, 240, func(g *Group) { g.Fighting = true }), "stuck 90, recover 90, recover 255"},
		"gets 24 m":               {between(120, 300, func(g *Group) { g.Position[0] += 24 }), forGood},
		"gets 25 m, sticks again": {between(105, 300, func(g *Group) { g.Position[0] += 25 }), "stuck 90, recover 90, free 105, stuck 195, recover 210"},
		"has bad entries": {func(s int, g *Group) {
			if s%60 == 45 {
				*g = Group{ID: "a", Unreadable: true}
			}
		}, forGood},
		"is missing from a survey": {between(120, 120, func(g *Group) { g.ID = "b" }), "stuck 90, recover 90, free 120, stuck 225, recover 225"},
		"slides on from where it was first seen": {func(s int, g *Group) {
			g.Position[0] += map[bool]float64{true: 9, false: 12}[s < 75] * float64(min(s, 1))
		}, "stuck 105, recover 105, recover 225"},
	} {
		if got := play(c.change); got != c.want {
			t.Errorf("a group that %s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALateSurveyIsIgnoredAndAClockThatIsSetBackCountsNothingTwice(t *testing.T) {
	config := watchdog.DefaultConfig()
	var tr tracker
	var found []int
	for _, second := range []int{1000, 1080, 0, 85, 70, 90, 75, 200, 0, 100} {
		// A group that is listed twice counts once.
		if began, _ := tr.survey(&config, Survey{Time: time.Duration(second) * time.Second, Groups: []Group{truck("a"), truck("a")}}, 4000); len(began) == 1 {
			found = append(found, second)
		}
	}
	if !slices.Equal(found, []int{90}) {
		t.Errorf("found at %v", found)
	}
}

func TestRecoveriesThatDoNotFitInAReplyWaitForTheNext(t *testing.T) {
	config := watchdog.DefaultConfig()
	config.Groups.Recover = true
	var tr tracker
	var got [][]string
	for _, second := range []time.Duration{0, 90, 105, 120} {
		_, toRecover := tr.survey(&config, Survey{Time: second * time.Second, Groups: []Group{truck("a"), truck("b"), truck("c")}}, len(`"a","b",`))
		got = append(got, toRecover)
	}
	if fmt.Sprint(got) != "[[] [a b] [c] []]" {
		t.Errorf("got %v", got)
	}
}
