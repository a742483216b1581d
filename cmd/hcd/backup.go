package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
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
			"An earlier backup in FILE is replaced once the new one is whole. The configuration file and the key are not part of it.",
		Args: takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		saved, err := s.backUp(args[0])
		if err != nil {
			return err
		}
		return output(s.cmd, saved, func(w io.Writer, saved savedBackup) {
			if saved.History {
				fmt.Fprintf(w, "The settings, events and history are saved in %s.\n", saved.File)
			} else {
				fmt.Fprintf(w, "The settings and events are saved in %s. The history is not: `hcd status` says what is wrong with it.\n", saved.File)
			}
		})
	})
}

func (s session) backUp(path string) (saved savedBackup, err error) {
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0) {
		earlier, err := backup.Open(path)
		if err != nil {
			return saved, fmt.Errorf("%s is there already and is not a whole backup, so it is left alone: give another name", path)
		}
		earlier.Close()
	}
	part, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return saved, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(part.Name())
	if err := errors.Join(s.Download(s.cmd.Context(), "/v1/backup", part), part.Sync(), part.Close()); err != nil {
		return saved, err
	}
	whole, err := backup.Open(part.Name())
	if err != nil {
		return saved, errors.New("the agent's answer was cut off, and nothing was saved")
	}
	whole.Close()
	return savedBackup{path, whole.HasHistory}, atomic.ReplaceFile(part.Name(), path)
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
			defer saved.Close()
			err = saved.Restore(settings.DataDir, func(fleet []byte) error { return replica.Restore(settings.DataDir, settings.Name, fleet) })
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
