package main

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"hcd/cmd/hcd/internal/render"
)

func eventsCommand() *cobra.Command {
	var limit int
	var name, kind string
	cmd := talksToAgent(&cobra.Command{
		Use:   "events",
		Short: "List what has happened, oldest first",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		query := url.Values{"limit": {strconv.Itoa(limit)}, "name": {name}, "kind": {kind}}
		return fetch(s, "/v1/events?"+query.Encode(), render.Events)
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "show only this many of the latest; 0 for all")
	cmd.Flags().StringVar(&name, "about", "", "show only those of the HC or node with this `name`")
	cmd.Flags().StringVar(&kind, "kind", "", "show only those of this `kind`, such as gone or silent")
	return cmd
}
