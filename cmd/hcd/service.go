package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hcd/internal/config"
	"hcd/internal/install/service"
	"hcd/internal/install/setup"
)

func serviceCommand() *cobra.Command {
	install := serviceAction("install", "Install the service, or bring it up to this program, and start it", installService)
	install.Long = install.Short + ".\nIt does what `hcd init` does first, and takes the same flags."
	config.AddInitFlags(install.Flags())
	_ = install.Flags().MarkHidden("config")
	install.Flags().Bool("no-start", false, "leave it stopped until it is started, or the next boot")

	status := serviceAction("status", "Show whether the service runs; exit 0 only if it does", serviceStatus)
	addJSONFlag(status)

	cmd := parent("service", "Run hcd in the background, from boot and after a crash",
		install,
		serviceAction("uninstall", "Stop and remove the service; settings, key, data and logs stay", func(cmd *cobra.Command, s service.Service) error {
			return told(cmd, s.Uninstall(), "Service %s is removed. Its settings, key, data and logs are kept.", s.Name())
		}),
		serviceAction("start", "Start the service, and wait until it answers", func(cmd *cobra.Command, s service.Service) error {
			return setup.StartService(cmd.OutOrStdout(), s)
		}),
		serviceAction("stop", "Stop the service until it is started, or the next boot", func(cmd *cobra.Command, s service.Service) error {
			return told(cmd, s.Stop(), "Service %s is stopped.", s.Name())
		}),
		serviceAction("restart", "Check the settings, then stop and start the service", func(cmd *cobra.Command, s service.Service) error {
			return setup.RestartService(cmd.OutOrStdout(), s)
		}),
		status,
	)
	for _, sub := range cmd.Commands() {
		if sub != install {
			config.AddInstanceFlag(sub.Flags())
		}
	}
	return cmd
}

func serviceAction(name, short string, run func(*cobra.Command, service.Service) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			instance, err := config.Instance(cmd.Flags())
			if err == nil && name != "status" {
				err = service.Allowed()
			}
			if err != nil {
				return err
			}
			config.ForgetVariables()
			return run(cmd, service.Service{Instance: instance})
		},
	}
}

// told prints the outcome of a step that succeeded.
func told(cmd *cobra.Command, err error, format string, values ...any) error {
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), format+"\n", values...)
	}
	return err
}

func installService(cmd *cobra.Command, s service.Service) error {
	if cmd.Flags().Changed("config") {
		return fmt.Errorf("the service reads %s: copy your file there, and leave out --config", config.SystemPlaces(s.Instance).Config)
	}
	w := cmd.OutOrStdout()
	node, err := config.Init(cmd.Flags())
	if err != nil {
		return err
	}
	printFiles(w, node)
	later, _ := cmd.Flags().GetBool("no-start")
	if err := setup.RegisterService(w, s); err != nil || later {
		return err
	}
	if err := setup.StartService(w, s); err != nil {
		return err
	}
	if node.NewFleet || cmd.Flags().Changed("advertise") {
		printJoin(w, node)
	}
	return nil
}

func serviceStatus(cmd *cobra.Command, s service.Service) error {
	status, err := s.Status()
	if err != nil {
		return err
	}
	err = output(cmd, status, func(w io.Writer, status service.Status) {
		if status.PID != 0 {
			status.State += fmt.Sprint(", as process ", status.PID)
		}
		fmt.Fprintf(w, "Service %s: %s\n", status.Name, status.State)
	})
	switch status.State {
	case service.Running:
		return err
	case service.NotInstalled:
		return fmt.Errorf("to install it, run `hcd service install%s`", config.InstanceFlag(s.Instance))
	}
	return fmt.Errorf("the service is not running: `hcd service start%s` starts it, or says why it cannot", config.InstanceFlag(s.Instance))
}
