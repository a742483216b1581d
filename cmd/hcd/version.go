package main

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"hcd/internal/version"
)

func versionCommand() *cobra.Command {
	type build struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Show the version of this program",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			this := build{version.String(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return output(cmd, this, func(w io.Writer, b build) { fmt.Fprintf(w, "hcd %s (%s, %s)\n", b.Version, b.Go, b.Platform) })
		},
	}
	addJSONFlag(cmd)
	return cmd
}
