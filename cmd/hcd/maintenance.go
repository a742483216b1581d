package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/render"
	"hcd/registry"
)

func maintenanceCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "maintenance [DURATION|off]",
		Short: "For that long, send no alerts and start or end no HC or game server",
		Long: "For that long, the whole fleet sends no alerts, and starts or ends no HC or game server. Picks go on.\n" +
			"Trouble that outlasts it is told when it ends. With no argument, it shows how much is left.",
		Example:   "  hcd maintenance 20m\n  hcd maintenance off",
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: []string{"off", "20m", "1h"},
	}, func(s session, args []string) error {
		if len(args) == 0 {
			return fetch(s, "/v1/status", func(w io.Writer, status api.Status) { render.Maintenance(w, status.Maintenance) })
		}
		length, err := maintenanceLength(args[0])
		if err != nil {
			return err
		}
		var settings registry.Settings
		if err := s.Post(s.cmd.Context(), "/v1/maintenance", api.Write{Seconds: new(length.Seconds())}, &settings); err != nil {
			return err
		}
		return output(s.cmd, settings, func(w io.Writer, _ registry.Settings) { render.Maintenance(w, length.Seconds()) })
	})
}

func maintenanceLength(text string) (time.Duration, error) {
	if strings.EqualFold(text, "off") {
		return 0, nil
	}
	length, err := config.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("the duration is %q, %w; `off` ends maintenance", text, err)
	}
	if length <= 0 {
		return 0, fmt.Errorf("the duration must be above zero, not %q; `off` ends maintenance", text)
	}
	return length, nil
}
