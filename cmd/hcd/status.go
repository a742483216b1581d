package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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
	ctx, out := s.cmd.Context(), s.cmd.OutOrStdout()
	asJSON, _ := s.cmd.Flags().GetBool("json")
	screen := render.NewScreen(out)
	for ticks := time.Tick(time.Second); ; {
		switch status, err := s.Status(ctx); {
		case ctx.Err() != nil:
			return nil
		case asJSON && err != nil:
			_ = json.NewEncoder(out).Encode(map[string]string{"error": err.Error()})
		case asJSON:
			_ = json.NewEncoder(out).Encode(status)
		default:
			var text strings.Builder
			fmt.Fprintf(&text, "%s, %s. Ctrl+C stops.", s.Address, time.Now().Format(time.TimeOnly))
			if count := len(status.Incidents); count > 0 {
				fmt.Fprintf(&text, " Problems: %d.", count) // a small window may have no room for the list
			}
			text.WriteString("\n\n")
			if err != nil {
				fmt.Fprintln(&text, err)
			} else {
				render.Status(&text, status)
			}
			screen.Show(text.String())
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}
