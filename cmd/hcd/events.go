package main

import (
	"maps"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/render"
)

func eventsCommand() *cobra.Command {
	var limit int
	var name, kind string
	var span stretch
	cmd := talksToAgent(&cobra.Command{
		Use:   "events",
		Short: "List what has happened, oldest first",
		Args:  takes(noLooseTime),
	}, func(s session, _ []string) error {
		query, err := span.query(time.Now())
		if err != nil {
			return err
		}
		if len(query) > 0 && !s.cmd.Flags().Changed("limit") {
			limit = 0
		}
		maps.Copy(query, url.Values{"limit": {strconv.Itoa(limit)}, "name": {name}, "kind": {kind}})
		return fetchLong(s, "/v1/events?"+query.Encode(), render.Events)
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "show only this many of the latest; 0 for all, as with --since or --until")
	span.addFlags(cmd)
	cmd.Flags().StringVar(&name, "about", "", "show only those of the HC or node with this `name`")
	cmd.Flags().StringVar(&kind, "kind", "", "show only those of this `kind`, such as gone or silent")
	return cmd
}
