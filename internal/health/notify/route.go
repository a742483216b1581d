package notify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"hcd/internal/health"
	"hcd/internal/protocol/literal"
	"hcd/internal/redact"
)

const (
	routeWebhook = "webhook"
	routeCommand = "command"
)

// Route is one way to tell someone.
type Route struct {
	Name   string
	send   func(context.Context, health.Config, Alert) error
	config health.Config
}

// Send makes one attempt.
func (r Route) Send(ctx context.Context, alert Alert) error { return r.send(ctx, r.config, alert) }

// Routes returns the webhook and the command, as far as they are set.
func Routes(config health.Config) (routes []Route) {
	if config.Webhook != "" {
		routes = append(routes, Route{Name: routeWebhook, send: postToWebhook, config: config})
	}
	if len(config.Command) > 0 {
		routes = append(routes, Route{Name: routeCommand, send: runCommand, config: config})
	}
	return routes
}

// runCommand runs the command once, with no shell, and with the alert only in its variables.
func runCommand(ctx context.Context, c health.Config, alert Alert) error {
	ctx, cancel := context.WithTimeout(ctx, c.CommandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env = append(os.Environ(),
		"HCD_ALERT_KIND="+string(alert.Kind),
		"HCD_ALERT_NAME="+alert.Name,
		"HCD_ALERT_OWNER="+strconv.Itoa(alert.Owner),
		"HCD_ALERT_TEXT="+alert.incident().FullText(),
		"HCD_ALERT_TIME="+alert.Time.UTC().Format(time.RFC3339),
		"HCD_ALERT_SINCE="+alert.Since.UTC().Format(time.RFC3339),
		"HCD_ALERT_MATCH="+alert.Match,
		"HCD_ALERT_NODE="+alert.Node,
		"HCD_ALERT_LIVE="+strconv.Itoa(alert.Live),
		"HCD_ALERT_EXPECTED="+strconv.Itoa(alert.Expected),
	)
	// The output goes to a file. A game that the command starts would inherit a
	// pipe, and hold it open or die when it closes. With no room for a file, the command still runs.
	output, err := os.CreateTemp("", "hcd-alert-")
	if err == nil {
		defer os.Remove(output.Name())
		defer output.Close()
		cmd.Stdout = output
		cmd.Stderr = output
	}
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the command %s was stopped after %v (alerts.command_timeout)%s", c.Command[0], c.CommandTimeout, lastLines(output, c.Command[1:]))
	default:
		return fmt.Errorf("the command %s failed: %w%s", c.Command[0], err, lastLines(output, c.Command[1:]))
	}
}

// lastLines returns the end of a command's output as one line, to follow an error.
func lastLines(output *os.File, arguments []string) string {
	const maxBytes, maxLines = 600, 6
	info, err := output.Stat()
	if err != nil {
		return ""
	}
	// Far more is read than is shown, since half an argument would not be recognised.
	end := make([]byte, min(info.Size(), 100*maxBytes))
	read, _ := output.ReadAt(end, info.Size()-int64(len(end)))
	// The arguments may hold a secret, and a batch file echoes them.
	text := redact.Text(string(end[:read]), redact.Arguments(arguments)...)
	var lines []string
	for line := range strings.Lines(text[max(0, len(text)-maxBytes):]) {
		if line := strings.TrimSpace(literal.Text(line)); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "; it printed: " + strings.Join(lines[max(0, len(lines)-maxLines):], " | ")
}
