package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/replica"
)

func leaveCommand() *cobra.Command {
	var force bool
	cmd := talksToAgent(&cobra.Command{
		Use:   "leave",
		Short: "Take this node out of its fleet for good, and stop it",
		Long:  "Take this node out of its fleet for good, and stop it. Its data moves to the folder set-aside in its data directory.",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return s.repair(api.Write{Force: force}, "The node has left its fleet and is stopping.")
	})
	cmd.Flags().BoolVar(&force, "force", false, "leave without waiting for the other nodes to agree")
	return cmd
}

func removeCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "remove NODE",
		Short: "Take a node that is down out of the fleet for good",
		Args:  takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		return s.repair(api.Write{Name: args[0]}, "Node "+args[0]+" is removed.")
	})
}

// repair makes the change of membership that the command is named for.
func (s session) repair(write api.Write, outcome string) error {
	if err := s.Post(s.cmd.Context(), "/v1/"+s.cmd.Name(), write, nil); err != nil {
		return err
	}
	return output(s.cmd, struct{}{}, func(w io.Writer, _ struct{}) { fmt.Fprintln(w, outcome) })
}

func recoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover",
		Short: "Make a working fleet of a lone survivor",
		Long: "Make a working fleet of this node alone, with all that it has stored. Stop its agent first.\n" +
			"Use it only when most voters are lost for good: they can return only as new nodes.",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(cmd.Flags(), config.ForAgent)
			if err != nil {
				return err
			}
			if err := replica.Recover(settings.DataDir, settings.Name); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Node %s is now a fleet of its own, with its settings and events. Start it again;\n"+
				"new and wiped nodes can then join it.\n", settings.Name)
			return nil
		},
	}
	config.AddFlags(cmd.Flags())
	return cmd
}
