package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"hcd/bridge/sqf"
	"hcd/internal/install/mission"
)

func missionCommand() *cobra.Command {
	job := mission.Job{Scripts: sqf.Files}
	cmd := &cobra.Command{
		Use:   "mission",
		Short: "Put hcd's scripts into a mission, or take them out",
		Long: "Put hcd's scripts into a WASP Warfare mission, or take them out.\n" +
			"DIR is the mission's source folder, which holds initJIPCompatible.sqf.",
		// Without these a misspelt action would print the help and exit 0.
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().BoolVar(&job.DryRun, "dry-run", false, "print the changes and make none")
	cmd.PersistentFlags().StringVar(&job.Game, "game", "", "also see to hcd.dll in this `folder`, which holds the game's .exe")

	action := func(name, short string, run func(mission.Job) error) *cobra.Command {
		sub := &cobra.Command{
			Use:   name + " DIR",
			Short: short,
			Long:  short + ".\nDIR is the mission's source folder; put it in quotes if it has spaces or brackets.",
			Args:  takes(oneFolder),
			RunE: func(cmd *cobra.Command, args []string) error {
				if cmd.Flags().Changed("game") && job.Game == "" {
					return errors.New("--game is empty: give the folder that holds the game's .exe")
				}
				job.Dir, job.Out, job.LibraryDirs = args[0], cmd.OutOrStdout(), mission.LibraryDirs()
				return run(job)
			},
		}
		cmd.AddCommand(sub)
		return sub
	}
	action("install", "Add hcd's folder and one line, or bring them up to this release", mission.Job.Install).
		Flags().BoolVar(&job.Force, "force", false, "replace scripts of hcd's that were edited")
	action("check", "List what is missing, edited or out of date; exit 0 only if nothing is", mission.Job.Check)
	action("uninstall", "Remove that folder and that line, and keep later edits", mission.Job.Uninstall).
		Flags().BoolVar(&job.Force, "force", false, "remove scripts of hcd's that were edited")
	return cmd
}

func oneFolder(_ *cobra.Command, args []string) error {
	for _, arg := range args {
		if _, err := mendPath(arg); err != nil {
			return err
		}
	}
	switch {
	case len(args) == 0:
		return errors.New("give the mission's source folder")
	case len(args) > 1:
		return fmt.Errorf("give one folder, not %q; if its name has spaces, put it in quotes", args)
	}
	return nil
}
