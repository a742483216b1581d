package config

import (
	"fmt"
	"slices"
	"strings"

	"hcd/internal/redact"
	"hcd/internal/supervisor"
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

// CheckSecrets says what to do if a secret stands in a configuration file that every user can read.
func (c Config) CheckSecrets() error {
	for _, leaf := range c.settings() {
		var games supervisor.Config
		games.HCs, _ = leaf.value.([]supervisor.HC)
		games.Server, _ = leaf.value.(*supervisor.Server)
		secret := leaf.secret || games.HasSecrets()
		if !secret || leaf.text() == "" || c.Source.File == "" || !strings.HasPrefix(c.Source.origins[leaf.key], c.Source.File) {
			continue
		}
		if err := checkPrivate(c.Source.File); err != nil {
			return fmt.Errorf("%s holds a secret, and %w", leaf.key, err)
		}
	}
	return nil
}
