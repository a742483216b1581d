// Command hcd looks after an Arma server and its headless clients.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"hcd/internal/version"
)

func main() {
	if len(os.Args) > 1 {
		cobra.MousetrapHelpText = "" // or cobra would end a command that a Windows shortcut starts
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hcd:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hcd",
		Short: "hcd looks after an Arma server and its headless clients (HCs)",
		Long: "hcd looks after an Arma 2 OA or Arma 3 server and its headless clients (HCs): it brings back a game that crashes\n" +
			"or freezes, tells you, and explains each match. In WASP Warfare it also places the AI, and frees players' stuck AI.\n" +
			"Begin with `hcd setup`, or try `hcd demo`.",
		Version: version.String(),

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(withUsage)
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Set up and run",
		setupCommand(),
		demoCommand(),
		initCommand(),
		serviceCommand(),
		agentCommand(),
		superviseCommand(),
		configCommand(),
		missionCommand(),
		addonCommand(),
	)
	group("Look",
		statusCommand(),
		unitsCommand(),
		eventsCommand(),
		historyCommand(),
		matchesCommand(),
		weekCommand(),
		reportCommand(),
		pickCommand(),
		watchdogCommand(),
		stuckCommand(),
		doctorCommand(),
		waitCommand(),
	)
	group("Steer",
		drainCommand(),
		undrainCommand(),
		restartCommand(),
		weightCommand(),
		modeCommand(),
		maintenanceCommand(),
	)
	group("Repair",
		leaveCommand(),
		removeCommand(),
		recoverCommand(),
		backupCommand(),
		restoreCommand(),
		bundleCommand(),
	)
	root.AddCommand(callCommand(), versionCommand())
	addCompletion(root)
	return root
}

// withUsage adds to a mistake on the command line how the command is used.
func withUsage(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
}

// takes checks the number of arguments, and the paths in flags.
func takes(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(mendPathFlags(cmd), check(cmd, args)); err != nil {
			return withUsage(cmd, err)
		}
		return nil
	}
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
