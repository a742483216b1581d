package alert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// Route is one way to tell someone.
type Route struct {
	Name string
	Send func(context.Context, Alert) error
}

// Routes returns the webhook and the command, as far as they are set.
func (c Config) Routes() (routes []Route) {
	if c.Webhook != "" {
		routes = append(routes, Route{"webhook", newWebhook(c).send})
	}
	if len(c.Command) > 0 {
		routes = append(routes, Route{"command", c.runCommand})
	}
	return routes
}

// runCommand runs the command once, with no shell, and with the alert only in
// its variables. Its output is not read: a game that it starts would inherit the
// pipe, and hold it open or die of its closing.
func (c Config) runCommand(ctx context.Context, alert Alert) error {
	ctx, cancel := context.WithTimeout(ctx, c.CommandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env = append(os.Environ(),
		"HCD_ALERT_KIND="+alert.Kind,
		"HCD_ALERT_NAME="+alert.Name,
		"HCD_ALERT_OWNER="+strconv.Itoa(alert.Owner),
		"HCD_ALERT_TEXT="+alert.Text,
		"HCD_ALERT_TIME="+alert.Time.UTC().Format(time.RFC3339),
		"HCD_ALERT_MATCH="+alert.Match,
		"HCD_ALERT_NODE="+alert.Node,
		"HCD_ALERT_LIVE="+strconv.Itoa(alert.Live),
		"HCD_ALERT_EXPECTED="+strconv.Itoa(alert.Expected),
	)
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the command %s was stopped after %v (alerts.command_timeout)", c.Command[0], c.CommandTimeout)
	default:
		return fmt.Errorf("the command %s failed: %w", c.Command[0], err)
	}
}
