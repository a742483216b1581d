package main

import (
	"github.com/spf13/cobra"

	"hcd/bridge/sqf"
	"hcd/internal/install/mission"
)

func addonCommand() *cobra.Command {
	addon := mission.Addon{Files: sqf.Addon, Variables: []string{"hcd_report"}}
	action := func(name, short string, run func(mission.Addon) error) *cobra.Command {
		return &cobra.Command{
			Use:   name + " GAMEDIR",
			Short: short,
			Long:  short + ".\nGAMEDIR is the folder of the Arma 3 server's program; put it in quotes if it has spaces.",
			Args:  takes(onePath("the game's folder")),
			RunE: func(cmd *cobra.Command, args []string) error {
				addon.Game = args[0]
				addon.Out = cmd.OutOrStdout()
				addon.LibraryDirs = mission.LibraryDirs()
				return run(addon)
			},
		}
	}
	cmd := parent("addon", "Put hcd's server addon into Arma 3, or take it out",
		action("install", "Write the folder @hcd, or bring it up to this release", mission.Addon.Install),
		action("check", "List what is missing or out of date; exit 0 only if nothing is", mission.Addon.Check),
		action("uninstall", "Remove hcd's files from @hcd, and keep any other", mission.Addon.Uninstall),
	)
	cmd.Long = cmd.Short + ".\nIt only watches, in every mission. Players and HCs install nothing. For Arma 2 OA, see hcd mission."
	cmd.PersistentFlags().BoolVar(&addon.DryRun, "dry-run", false, "print the changes and make none")
	return cmd
}
