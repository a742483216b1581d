package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/cluster"
	"hcd/internal/api"
	"hcd/internal/config"
)

// addCompletion teaches `hcd completion` the values of arguments and flags.
func addCompletion(root *cobra.Command) {
	arguments := map[string]cobra.CompletionFunc{
		"drain":   firstArgument(fromAgent(hcNames)),
		"undrain": firstArgument(fromAgent(drainedNames)),
		"weight":  firstArgument(fromAgent(hcNames)),
		"remove":  firstArgument(fromAgent(downNames)),
		"pick":    firstArgument(oneOf(slices.Sorted(maps.Keys(config.Default().Delegation.Kinds))...)),
	}
	flags := map[string]cobra.CompletionFunc{
		"about": fromAgent(allNames),
		"kind":  oneOf(api.EventKinds()...),
		"role":  oneOf(config.RoleServer, config.RoleHC, config.RoleClient),
	}
	var teach func(*cobra.Command)
	teach = func(cmd *cobra.Command) {
		if complete := arguments[cmd.Name()]; complete != nil {
			cmd.ValidArgsFunction = complete
		}
		for name, complete := range flags {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // fails where there is no such flag
		}
		for _, sub := range cmd.Commands() {
			teach(sub)
		}
	}
	teach(root)
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// fromAgent offers names from the status, or none if no agent answers soon.
func fromAgent(names func(api.Status) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		settings, _ := config.Load(cmd.Flags(), config.ForCommand)
		status, _ := api.ClientOf(settings).Status(ctx)
		offered := slices.DeleteFunc(names(status), func(name string) bool {
			// Anyone can choose a name in the game, and completion scripts expand what they are offered.
			return !strings.HasPrefix(name, typed) || strings.ContainsAny(name, "$`\\\"';&|<>(){}!*?")
		})
		slices.Sort(offered)
		return slices.Compact(offered), cobra.ShellCompDirectiveNoFileComp
	}
}

func hcNames(status api.Status) (names []string) {
	for _, hc := range status.HCs {
		names = append(names, hc.Name)
	}
	return names
}

func drainedNames(status api.Status) []string {
	return slices.Collect(maps.Keys(status.Settings.Drained))
}

func downNames(status api.Status) (names []string) {
	for _, node := range status.Nodes {
		if node.State != cluster.StateAlive {
			names = append(names, node.Name)
		}
	}
	return names
}

func allNames(status api.Status) []string {
	names := hcNames(status)
	for _, node := range status.Nodes {
		names = append(names, node.Name)
	}
	return names
}
