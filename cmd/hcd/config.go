package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/render"
)

func configCommand() *cobra.Command {
	var changed bool
	check := &cobra.Command{
		Use:   "check",
		Short: "Check the settings, and show each value and where it came from",
		Long:  "Check the settings that an agent would start with, and show each value and where it came from. Secrets are hidden.",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(cmd.Flags(), config.ForReview)
			if err != nil {
				return err
			}
			values := slices.DeleteFunc(settings.Values(), func(v config.Value) bool { return changed && v.Origin == "default" })
			result := render.CheckedConfig{File: settings.Source.File, Settings: values, Warnings: append([]string{}, settings.Source.Warnings...)}
			comparison, err := api.ClientOf(settings).Compare(cmd.Context())
			if err == nil && comparison.IsOf(settings.Source.File) {
				result.Differs = comparison.Unapplied()
			}
			return output(cmd, result, func(w io.Writer, c render.CheckedConfig) { render.ConfigCheck(w, c, settings.Source.Places.Config) })
		},
	}
	config.AddFlags(check.Flags())
	check.Flags().BoolVar(&changed, "changed", false, "leave out the settings that nothing sets")
	addJSONFlag(check)
	return parent("config", "Check the settings, or reload them", check, reloadCommand())
}

func reloadCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "reload",
		Short: "Have the running agent take its file's new values",
		Long: "Have the running agent take its file's new values, and name those that need a restart.\n" +
			"A bad file changes nothing. No game's connection is closed. SIGHUP does the same.",
		Args: takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		var reloaded api.Comparison
		switch err := s.Post(s.cmd.Context(), "/v1/reload", struct{}{}, &reloaded); {
		case api.Refused(err):
			return fmt.Errorf("%w\nNothing was changed", err)
		case err != nil:
			return fmt.Errorf("%w\nIf you changed http in the file, the agent is still at the old address", err)
		}
		return output(s.cmd, reloaded, render.Reloaded)
	})
}
