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
	for _, warning := range reloaded.Warnings {
		fmt.Fprintln(w, "Warning:", warning)
	}
	file := cmp.Or(reloaded.File, "the defaults, since it has no file")
	if len(reloaded.Changes) == 0 {
		fmt.Fprintf(w, "The agent has read %s. Nothing had changed.\n", file)
		return
	}
	fmt.Fprintf(w, "The agent has read %s.\n\n", file)
	changes(w, reloaded.Changes, "WAS", "is in force")
}

// Differences writes where a running agent differs from its file. For nil, when no agent answered, it writes nothing.
func Differences(w io.Writer, differences []config.Change) {
	switch {
	case len(differences) > 0:
		fmt.Fprint(w, "\nThe running agent differs from the file, so these values are not in force:\n")
		changes(w, differences, "RUNNING", "needs `hcd config reload`")
	case differences != nil:
		fmt.Fprintln(w, "The running agent has these values in force.")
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
