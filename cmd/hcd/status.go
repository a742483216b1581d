package main

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/render"
)

func statusCommand() *cobra.Command {
	var watch, check bool
	cmd := talksToAgent(&cobra.Command{
		Use:   "status",
		Short: "Show the match, each HC's state and load, and what needs a person",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		switch {
		case watch:
			return s.watchStatus()
		case check:
			return s.checkStatus()
		default:
			return fetch(s, "/v1/status", render.Status)
		}
	})
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "show it afresh every second until Ctrl+C; with --json, a line each time")
	cmd.Flags().BoolVar(&check, "check", false, "list only what needs a person, and exit 1 if anything does")
	cmd.MarkFlagsMutuallyExclusive("watch", "check")
	return cmd
}

func (s session) checkStatus() error {
	status, err := s.Status(s.cmd.Context())
	if err == nil {
		err = output(s.cmd, status, render.Check)
	}
	if err == nil && len(status.Incidents) > 0 {
		return errors.New("something needs attention; `hcd doctor` says what to do")
	}
	return err
}

// watchStatus outlasts the agent, so that one can watch it come back.
func (s session) watchStatus() error {
	out := s.cmd.OutOrStdout()
	screen := render.NewScreen(out)
	for status, err := range s.Statuses(s.cmd.Context(), time.Second) {
		switch {
		case !wantsJSON(s.cmd):
			screen.Show(render.Watch(s.Address, status, err))
		case err != nil:
			_ = json.NewEncoder(out).Encode(map[string]string{"error": err.Error()})
		default:
			_ = json.NewEncoder(out).Encode(status)
		}
	}
	return nil
}
