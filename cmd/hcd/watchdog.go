package main

import (
	"github.com/spf13/cobra"

	"hcd/internal/render"
)

func watchdogCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "watchdog",
		Short: "Say why each of a player's AI units is left alone or when it will be freed, and list recoveries",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetch(s, "/v1/watchdog", render.Watchdog)
	})
}
