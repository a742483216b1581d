package main

import (
	"net/url"

	"github.com/spf13/cobra"

	"hcd/internal/render"
)

func stuckCommand() *cobra.Command {
	var world string
	cmd := talksToAgent(&cobra.Command{
		Use:   "stuck",
		Short: "List the AI groups that are stuck now, and the spots where groups keep sticking",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetch(s, "/v1/stuck?"+url.Values{"world": {world}}.Encode(), render.Stuck)
	})
	cmd.Flags().StringVar(&world, "world", "", "show the spots of the world with this `name`, in place of the match's")
	return cmd
}
