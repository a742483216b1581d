package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
)

// session is one run of a command that talks to an agent.
type session struct {
	api.Client
	cmd      *cobra.Command
	settings config.Config
}

// talksToAgent gives a command the flags that find an agent, and --json.
func talksToAgent(cmd *cobra.Command, run func(s session, args []string) error) *cobra.Command {
	addNodeFlags(cmd)
	addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(cmd.Flags(), config.ForCommand)
		if err != nil {
			return err
		}
		for _, warning := range settings.Source.Warnings {
			cmd.PrintErrln("Warning:", warning)
		}
		return run(session{api.ClientOf(settings), cmd, settings}, args)
	}
	return cmd
}

// addNodeFlags adds the flags that find the configuration file and the agent.
func addNodeFlags(cmd *cobra.Command) {
	cmd.Flags().String("http", config.Default().HTTP, "the agent's API `address`")
	config.AddPlaceFlags(cmd.Flags())
}

func addJSONFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print JSON") }

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json")
	return asJSON
}

// output prints a value in words or, with --json, as JSON.
func output[T any](cmd *cobra.Command, value T, words func(io.Writer, T)) error {
	if !wantsJSON(cmd) {
		words(cmd.OutOrStdout(), value)
		return nil
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// fetch prints the answer to a GET.
func fetch[T any](s session, path string, words func(io.Writer, T)) error {
	var answer T
	if err := s.Get(s.cmd.Context(), path, &answer); err != nil {
		return err
	}
	return output(s.cmd, answer, words)
}

// fetchLong is fetch for an answer that may cover months.
func fetchLong[T any](s session, path string, words func(io.Writer, T)) error {
	var answer T
	if err := s.Download(s.cmd.Context(), path, &answer); err != nil {
		return err
	}
	return output(s.cmd, answer, words)
}
