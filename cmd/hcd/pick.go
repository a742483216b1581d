package main

import (
	"net/url"

	"github.com/spf13/cobra"

	"hcd/internal/render"
)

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
