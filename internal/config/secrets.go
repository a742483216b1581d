package config

import (
	"slices"

	"hcd/internal/redact"
)

// Secrets returns all that must be hidden in a text that leaves the host.
func (c Config) Secrets() []string {
	secrets := slices.Concat([]string{c.Token, string(c.Key)}, redact.URL(c.Alerts.Webhook), redact.URL(c.Alerts.HeartbeatURL))
	for _, target := range c.Supervisor.Targets() {
		secrets = append(secrets, target.Secrets()...)
	}
	return secrets
}

// SharedValues lists the settings for other people. It hides the alerts' command too, since its arguments may hold anything.
func (c Config) SharedValues() []Value {
	values := c.Values()
	for i, value := range values {
		if value.Key == "alerts.command" && len(c.Alerts.Command) > 0 {
			values[i].Value = redact.Hidden
		}
	}
	return values
}
