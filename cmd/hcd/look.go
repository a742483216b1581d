package main

import (
	"net/url"

	"github.com/spf13/cobra"

	"hcd/internal/render"
)

func unitsCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "units",
		Short: "List who owns each group, and the groups on their way",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetch(s, "/v1/units", render.Units)
	})
}

func pickCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:     "pick [KIND [SIZE...]]",
		Short:   "Show where new groups would go, and why; reserves nothing",
		Example: "  hcd pick\n  hcd pick town 8 12 6",
	}, func(s session, args []string) error {
		query := url.Values{}
		if len(args) > 0 {
			query["kind"] = args[:1]
			query["size"] = args[1:]
		}
		return fetch(s, "/v1/pick?"+query.Encode(), render.Pick)
	})
}

func watchdogCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "watchdog",
		Short: "Say why each of a player's AI units is left alone or when it will be freed, and list recoveries",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetch(s, "/v1/watchdog", render.Watchdog)
	})
}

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
