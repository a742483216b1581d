package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/config"
	"hcd/internal/history/backup"
	"hcd/internal/protocol/literal"
	"hcd/internal/replica"
)

// savedBackup is what `hcd backup` prints.
type savedBackup struct {
	File    string `json:"file"`
	History bool   `json:"history"`
}

func backupCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "backup FILE",
		Short: "Save the fleet's settings, its events and this node's history, while it runs",
		Long: "Save the fleet's settings (drains, weights and the mode), its events and this node's history, while it runs.\n" +
			"An earlier backup in FILE is replaced once the new one is whole, unless it has history that this node has lost.\n" +
			"The configuration file and the key are not part of a backup.",
		Args: takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		saved, err := backup.Save(args[0], func(w io.Writer) error { return s.Download(s.cmd.Context(), "/v1/backup", w) })
		if err != nil {
			return err
		}
		return output(s.cmd, savedBackup{File: args[0], History: saved.HasHistory}, func(w io.Writer, _ savedBackup) {
			if saved.HasHistory {
				fmt.Fprintf(w, "The settings, events and history are saved in %s.\n", args[0])
			} else {
				fmt.Fprintf(w, "The settings and events are saved in %s. The history is not: %s.\n", args[0], literal.Text(saved.HistoryFault))
			}
		})
	})
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a working fleet of one node from a backup",
		Long: "Make a working fleet of one node from a backup, in a --data-dir that no node has used.\n" +
			"It never overwrites data, and a file that is cut off or damaged changes nothing.",
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(cmd.Flags(), config.ForAgent)
			if err != nil {
				return err
			}
			saved, err := backup.Open(args[0])
			if err != nil {
				return err
			}
			err = saved.Restore(settings.DataDir, func(dir string, fleet []byte) error { return replica.Restore(dir, settings.Name, fleet) })
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s holds what node %s had at %s, as a new fleet of one node.\n"+
				"Start the agent with that data directory; new and wiped nodes can then join it.\n",
				settings.DataDir, literal.Text(saved.Node), saved.Time.Local().Format(time.DateTime))
			return nil
		},
	}
	config.AddFlags(cmd.Flags())
	return cmd
}
