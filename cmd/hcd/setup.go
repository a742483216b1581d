package main

import (
	"bufio"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hcd/internal/config"
	"hcd/internal/install/setup"
)

func setupCommand() *cobra.Command {
	var job setup.Job
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Hand this box to hcd: the game server and its HCs come back by themselves, and you are told",
		Long: "Start the game server and its HCs as you always do. Then run this as an administrator.\n" +
			"It finds them, shows its plan, installs the service and the supervisor, and ends with what is left to do.\n" +
			"It stops no game and changes none of your own files. It is safe to run again, as after an upgrade\n" +
			"or a change of the settings. It also takes the flags of hcd init.",
		Example: "  hcd setup --dry-run              see the plan\n" +
			"  hcd setup --yes --webhook URL    set up with no questions\n" +
			"  hcd setup --instance second      a second game server on this box",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			job.Flags = cmd.Flags()
			job.In = bufio.NewReader(cmd.InOrStdin())
			job.Out = cmd.OutOrStdout()
			return job.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	config.AddInitFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "instance" })
	flags.StringVar(&job.Webhook, "webhook", "", "the `URL` that gets the alerts, such as a Discord webhook's")
	flags.BoolVarP(&job.Yes, "yes", "y", false, "ask nothing, and go ahead")
	flags.BoolVar(&job.DryRun, "dry-run", false, "show the plan, and change nothing")
	flags.IntVar(&job.Port, "port", 0, "the game server's `port`, if the games of several run on this host")
	flags.StringVar(&job.User, "user", "", "the `account` that starts the games (default: the one that they run as)")
	return cmd
}
