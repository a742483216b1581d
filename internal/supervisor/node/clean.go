package node

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// clean makes a report safe to store and show.
func clean(report *supervisor.Report) error {
	if len(report.HCs) == 0 && report.Server == nil || len(report.HCs) > supervisor.MaxHCs || report.ID == "" && !report.DryRun {
		return fmt.Errorf("a report has an id, and the game server or 1 to %d HCs", supervisor.MaxHCs)
	}
	report.ID = literal.Text(report.ID)
	seen := map[string]bool{}
	for i, hc := range report.HCs {
		if hc.Name == "" || hc.Name != literal.Name(hc.Name) || seen[hc.Name] || !slices.Contains(supervisor.States, hc.State) {
			return errors.New("each HC of a report has a name of its own, in plain text, and a known state")
		}
		seen[hc.Name] = true
		cleanTexts(&report.HCs[i].Reason)
		report.HCs[i].Output = cleanLines(hc.Output)
	}
	for _, event := range report.Events {
		if !slices.Contains(registry.SupervisorEvents, event.Kind) {
			return fmt.Errorf("a supervisor has no event of the kind %.40q", event.Kind)
		}
	}
	return cleanServer(report.Server)
}

func cleanServer(server *supervisor.ServerStatus) error {
	if server == nil {
		return nil
	}
	if !slices.Contains(supervisor.ServerStates, server.State) {
		return fmt.Errorf("the game server has no state %.40q", server.State)
	}
	cleanTexts(&server.Reason)
	server.Output = cleanLines(server.Output)
	for _, outage := range []*supervisor.Outage{server.Outage, server.LastOutage} {
		if outage != nil {
			cleanTexts(&outage.Cause)
			cleanCrash(outage.Crash)
		}
	}
	if query := server.Query; query != nil {
		cleanTexts(&query.Map, &query.Mission)
		for i := range query.Names {
			cleanTexts(&query.Names[i])
		}
	}
	return nil
}

func cleanEvent(event registry.Event) registry.Event {
	cleanTexts(&event.Text)
	if run := event.Run; run != nil {
		cleanTexts(&run.File, &run.Version)
		cleanCrash(run.Crash)
		for i := range run.ScriptErrors {
			cleanTexts(&run.ScriptErrors[i].File, &run.ScriptErrors[i].Text)
		}
	}
	return registry.Event{
		Time: event.Time, Kind: event.Kind, Text: event.Text, Match: literal.Name(event.Match),
		Owner: event.Owner, Name: literal.Name(event.Name), Planned: event.Planned, Run: event.Run,
	}
}

func cleanCrash(crash *registry.Crash) {
	if crash != nil {
		cleanTexts(&crash.Code, &crash.Address, &crash.Module)
	}
}

func cleanTexts(texts ...*string) {
	for _, text := range texts {
		*text = literal.Text(*text)
	}
}

func cleanLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = literal.Text(line)
	}
	return strings.Join(lines, "\n")
}
