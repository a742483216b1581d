package alert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"hcd/internal/protocol/literal"
)

const (
	routeWebhook = "webhook"
	routeCommand = "command"
)

// Route is one way to tell someone.
type Route struct {
	Name string
	// Send makes one attempt.
	Send func(context.Context, Alert) error
	// target differs when the settings name another receiver.
	target string
}

// Routes returns the webhook and the command, as far as they are set.
func (c Config) Routes() (routes []Route) {
	if c.Webhook != "" {
		routes = append(routes, Route{routeWebhook, newWebhook(c).send, c.Format + " " + c.Webhook})
	}
	if len(c.Command) > 0 {
		routes = append(routes, Route{routeCommand, c.runCommand, fmt.Sprintf("%q", c.Command)})
	}
	return routes
}

// runCommand runs the command once, with no shell, and with the alert only in its variables.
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
	// The output goes to a file. A game that the command starts would inherit a
	// pipe, and hold it open or die when it closes. With no room for a file, the command still runs.
	output, err := os.CreateTemp("", "hcd-alert-")
	if err == nil {
		defer os.Remove(output.Name())
		defer output.Close()
		cmd.Stdout, cmd.Stderr = output, output
	}
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the command %s was stopped after %v (alerts.command_timeout)%s", c.Command[0], c.CommandTimeout, c.lastLines(output))
	default:
		return fmt.Errorf("the command %s failed: %w%s", c.Command[0], err, c.lastLines(output))
	}
}

// lastLines returns the end of a command's output as one line, to follow an error.
func (c Config) lastLines(output *os.File) string {
	const maxBytes, maxLines = 600, 6
	info, err := output.Stat()
	if err != nil {
		return ""
	}
	// Far more is read than is shown, since half an argument would not be recognised.
	end := make([]byte, min(info.Size(), 100*maxBytes))
	read, _ := output.ReadAt(end, info.Size()-int64(len(end)))
	text := c.hideArguments(string(end[:read]))
	var lines []string
	for line := range strings.Lines(text[max(0, len(text)-maxBytes):]) {
		if line = strings.TrimSpace(literal.Text(line)); line != "" {
			lines = append(lines, line)
		}
	}
	return when(len(lines) > 0, "; it printed: "+strings.Join(lines[max(0, len(lines)-maxLines):], " | "))
}

// hideArguments takes the command's arguments out of its output. They may hold a secret, and a batch file echoes them.
func (c Config) hideArguments(output string) string {
	const shortest = 6 // a shorter one would garble ordinary words
	var secrets, pairs []string
	for _, argument := range c.Command[1:] {
		_, value, _ := strings.Cut(argument, "=")
		secrets = append(secrets, argument, value)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, "(hidden)")
		}
	}
	return strings.NewReplacer(pairs...).Replace(output)
}
