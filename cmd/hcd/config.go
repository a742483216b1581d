package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"hcd/internal/config"
)

// checked is what `hcd config check` prints.
type checked struct {
	File     string         `json:"file"`
	Settings []config.Value `json:"settings"`
	Warnings []string       `json:"warnings"`
}

func configCommand() *cobra.Command {
	var changed bool
	check := &cobra.Command{
		Use:   "check",
		Short: "Check the settings, and show each value in force and where it came from",
		Long:  "Check the settings that an agent would start with, and show each value and where it came from. Secrets are hidden.",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Check(cmd.Flags())
			if err != nil {
				return err
			}
			values := slices.DeleteFunc(settings.Values(), func(v config.Value) bool { return changed && v.Origin == "default" })
			return output(cmd, checked{settings.Source.File, values, append([]string{}, settings.Source.Warnings...)}, func(w io.Writer, c checked) {
				c.print(w, settings.Source.Places.Config)
			})
		},
	}
	config.AddFlags(check.Flags())
	check.Flags().BoolVar(&changed, "changed", false, "leave out the settings that nothing sets")
	addJSONFlag(check)
	return parent("config", "Check the settings", check)
}

func (c checked) print(w io.Writer, usualFile string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SETTING\tVALUE\tFROM")
	for _, v := range c.Settings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", v.Key, cmp.Or(v.Value, `""`), v.Origin)
	}
	table.Flush()
	fmt.Fprintln(w)
	for _, warning := range c.Warnings {
		fmt.Fprintln(w, "Warning:", warning)
	}
	fmt.Fprintf(w, "The settings are valid. File: %s\n", cmp.Or(c.File, "none at "+usualFile))
}

// parent groups subcommands. It runs only so that a misspelt one is an error.
func parent(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}
