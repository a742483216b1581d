package main

import (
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
