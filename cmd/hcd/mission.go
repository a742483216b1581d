package main

import (
	"errors"

	"github.com/spf13/cobra"

	"hcd/bridge/sqf"
	"hcd/internal/install/mission"
)

func missionCommand() *cobra.Command {
	job := mission.Job{Release: mission.Release{WASP: sqf.WASP, AnyMission: sqf.AnyMission, Variables: sqf.PublicVariables}}
	cmd := parent("mission", "Put hcd's scripts into a mission, or take them out")
	cmd.Long = "Put hcd's scripts into an Arma 2 OA mission, or take them out.\n" +
		"In WASP Warfare they place the AI. In any other mission they only watch.\n" +
		"For Arma 3, see hcd addon."
	cmd.PersistentFlags().BoolVar(&job.DryRun, "dry-run", false, "print the changes and make none")
	cmd.PersistentFlags().StringVar(&job.Game, "game", "", "also see to hcd.dll and BattlEye's filter in this `folder`, which holds the game's .exe")
	cmd.PersistentFlags().StringVar(&job.BattlEye, "battleye", "", "the `folder` of BattlEye's publicvariable.txt, if it is not within the game's")

	action := func(name, short string, run func(mission.Job) error) *cobra.Command {
		sub := &cobra.Command{
			Use:   name + " MISSION",
			Short: short,
			Long:  short + ".\nMISSION is the mission's folder or its .pbo; put it in quotes if it has spaces or brackets.",
			Args:  takes(onePath("the mission's folder or its .pbo")),
			RunE: func(cmd *cobra.Command, args []string) error {
				if cmd.Flags().Changed("game") && job.Game == "" {
					return errors.New("--game is empty: give the folder that holds the game's .exe")
				}
				job.Mission = args[0]
				job.Out = cmd.OutOrStdout()
				job.LibraryDirs = mission.LibraryDirs()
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
