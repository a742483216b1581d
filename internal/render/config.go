package render

import (
	"cmp"
	"fmt"
	"io"

	"hcd/internal/api"
	"hcd/internal/config"
)

// Reloaded writes the outcome of a reload.
func Reloaded(w io.Writer, reloaded api.Comparison) {
	warnings(w, reloaded.Warnings)
	file := cmp.Or(reloaded.File, "the defaults, since it has no file")
	if len(reloaded.Changes) == 0 {
		fmt.Fprintf(w, "The agent has read %s. Nothing had changed.\n", file)
		return
	}
	fmt.Fprintf(w, "The agent has read %s.\n\n", file)
	changes(w, reloaded.Changes, "WAS", "is in force")
}

// CheckedConfig is what `hcd config check` prints.
type CheckedConfig struct {
	File     string         `json:"file"`
	Settings []config.Value `json:"settings"`
	Warnings []string       `json:"warnings"`
	// Differs lists where the running agent has other values. It is null if no agent with this file answers.
	Differs []config.Change `json:"differs"`
}

// ConfigCheck writes each setting, and where a running agent differs. usualFile is named if no file was read.
func ConfigCheck(w io.Writer, checked CheckedConfig, usualFile string) {
	table := NewTable(w, "SETTING", "VALUE", "FROM")
	for _, setting := range checked.Settings {
		table.Row(setting.Key, cmp.Or(setting.Value, `""`), setting.Origin)
	}
	table.End()
	fmt.Fprintln(w)
	warnings(w, checked.Warnings)
	fmt.Fprintf(w, "The settings are valid. File: %s\n", cmp.Or(checked.File, "none at "+usualFile))
	switch {
	case len(checked.Differs) > 0:
		fmt.Fprint(w, "\nThe running agent differs from the file, so these values are not in force:\n")
		changes(w, checked.Differs, "RUNNING", "needs `hcd config reload`")
	case checked.Differs != nil:
		fmt.Fprintln(w, "The running agent has these values in force.")
	}
}

func warnings(w io.Writer, list []string) {
	for _, warning := range list {
		fmt.Fprintln(w, "Warning:", warning)
	}
}

func changes(w io.Writer, list []config.Change, oldHeading, ifReloadable string) {
	outcomes := map[string]string{
		config.NeedsReload:            ifReloadable,
		config.NeedsRestart:           "needs a restart of the agent",
		config.NeedsSupervisorRestart: "is read when `hcd supervise` starts",
	}
	table := NewTable(w, "SETTING", oldHeading, "FILE", "THE FILE'S VALUE")
	for _, change := range list {
		table.Row(change.Key, change.Running, change.File, outcomes[change.Needs])
	}
	table.End()
}
