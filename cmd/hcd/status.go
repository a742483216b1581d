package main

import (
	"github.com/spf13/cobra"

	"hcd/internal/show"
)

func statusCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "status",
		Short: "Show the match, each HC's state and load, and the nodes",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetch(s, "/v1/status", show.Status)
	})
}
