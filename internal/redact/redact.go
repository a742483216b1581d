// Package redact takes secrets out of text that is to be shared.
package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"hcd/internal/config"
)

const hidden = "(hidden)"

// shortest keeps a secret such as "1" from garbling every figure. The settings that hold one are hidden whole.
const shortest = 6

// Redactor knows the secrets of some settings.
type Redactor struct{ known *strings.Replacer }

// New returns a redactor for the secrets in all the settings given.
func New(all ...config.Config) Redactor {
	var secrets []string
	for _, settings := range all {
		secrets = append(secrets, settings.Token, string(settings.Key), settings.Alerts.Webhook)
		if webhook, err := url.Parse(settings.Alerts.Webhook); err == nil {
			secrets = append(secrets, webhook.RequestURI(), webhook.Path, webhook.Host)
			// A failed post names the host alone. On this machine that is no secret, and other addresses have it too.
			if host := webhook.Hostname(); host != "127.0.0.1" && host != "localhost" {
				secrets = append(secrets, host)
			}
		}
		for _, hc := range settings.Supervisor.HCs {
			secrets = append(secrets, hc.Secrets()...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, hidden)
		}
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// likely finds web addresses and fleet keys, since a log may hold those of earlier settings.
var likely = regexp.MustCompile(`(?i:https?)://[^\s"\\]+|\b[A-Z2-7]{52}\b`)

// Text returns a text without the secrets.
func (r Redactor) Text(text string) string {
	return r.known.Replace(likely.ReplaceAllString(text, hidden))
}

// Values lists the settings. It hides the alerts' command too, since its arguments may hold anything.
func Values(settings config.Config) []config.Value {
	values := settings.Values()
	for i, value := range values {
		if value.Key == "alerts.command" && len(settings.Alerts.Command) > 0 {
			values[i].Value = hidden
		}
	}
	return values
}
