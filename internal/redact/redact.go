// Package redact takes secrets out of text. It is the only place in hcd that knows what one looks like.
package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "(hidden)"

var (
	// passwordName matches the name of an argument or a variable that holds a password.
	passwordName = regexp.MustCompile(`(?i)^([-+/\w]*(pass(word|wd)?(admin)?|secret|token)|[-+/]+pwd?)$`)
	// password finds such a name with its value, or Steam's `-login USER PASSWORD`.
	password = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?(?:admin)?|secret|token|[-+/]pwd?)=|[-+]login +\S+ +)("[^"\n]*"|\S+)`)
	// webAddressOrKey finds webhooks and fleet keys, since a log may hold those of earlier settings.
	webAddressOrKey = regexp.MustCompile(`(?i:https?)://[^\s"\\]+|\b[A-Z2-7]{52}\b`)
	// addressOrID finds IPv4 and IPv6 addresses, BattlEye's GUIDs, and players' ids. Those from before Steam are the shortest.
	addressOrID = regexp.MustCompile(`(?i)\d{1,3}(\.\d{1,3}){3}(:\d+)?|([0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}|[0-9a-f]{32,}|\d{7,}`)
	word        = regexp.MustCompile(`\w+`)
	// date finds one in the name of a mission's build.
	date = regexp.MustCompile(`^20\d\d[01]\d[0-3]\d$`)
)

// Text hides the secrets given, and whatever else looks like a password.
func Text(text string, secrets ...string) string {
	return password.ReplaceAllString(replace(text, secrets), "${1}"+Hidden)
}

// Shared prepares a whole file of hcd's for other people: it hides the secrets given, web addresses and fleet keys.
func Shared(text string, secrets ...string) string {
	return replace(webAddressOrKey.ReplaceAllString(text, Hidden), distinctive(secrets))
}

// Log prepares words from a game's log for a report: it hides the secrets given, passwords, addresses and players' ids.
func Log(text string, secrets ...string) string {
	text = hideWords(Text(Shared(text, secrets...)), secrets)
	return addressOrID.ReplaceAllStringFunc(text, func(found string) string {
		if date.MatchString(found) {
			return found
		}
		return Hidden
	})
}

// hideWords hides each word that is a secret, however short, and in any case: the engine writes names in small letters.
func hideWords(text string, secrets []string) string {
	return word.ReplaceAllStringFunc(text, func(found string) string {
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.EqualFold(secret, found) }) {
			return Hidden
		}
		return found
	})
}

// Passwords returns those in a command line and in its variables, which are NAME=VALUE.
func Passwords(command, variables []string) []string {
	var secrets []string
	words := slices.Concat(command, variables)
	for i, word := range words {
		name, value, joined := strings.Cut(strings.Trim(word, `"`), "=")
		switch {
		case passwordName.MatchString(name) && joined:
			secrets = append(secrets, strings.Trim(value, `"`))
		case passwordName.MatchString(name) && i+1 < len(command):
			secrets = append(secrets, words[i+1])
		case strings.EqualFold(name, "-login") && i+2 < len(command):
			secrets = append(secrets, words[i+2])
		default: // a whole command line, given to a shell
			for _, match := range password.FindAllStringSubmatch(word, -1) {
				secrets = append(secrets, strings.Trim(match[2], `"`))
			}
		}
	}
	return longestFirst(secrets)
}

// Arguments returns the secrets of a command in which any argument may be one.
func Arguments(arguments []string) []string {
	var secrets []string
	for _, argument := range arguments {
		_, value, _ := strings.Cut(argument, "=")
		secrets = append(secrets, argument, value)
	}
	return distinctive(secrets)
}

// URL returns the secrets of a web address such as a webhook: the whole, and each part that an error may quote.
func URL(address string) []string {
	secrets := []string{address}
	if parsed, err := url.Parse(address); err == nil {
		secrets = append(secrets, parsed.RequestURI(), parsed.Path, parsed.Host)
		// This machine's name is no secret, and other addresses have it too.
		if host := parsed.Hostname(); host != "127.0.0.1" && host != "localhost" {
			secrets = append(secrets, host)
		}
	}
	return distinctive(secrets)
}

// distinctive leaves out the secrets that are so short that hiding them would garble figures and ordinary words.
func distinctive(secrets []string) []string {
	const shortest = 6
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return len(secret) < shortest })
}

// longestFirst keeps a secret from showing in part because it holds a shorter one. It drops empty ones.
func longestFirst(secrets []string) []string {
	var sorted []string
	for _, secret := range secrets {
		if secret != "" {
			sorted = append(sorted, secret)
		}
	}
	slices.SortStableFunc(sorted, func(a, b string) int { return len(b) - len(a) })
	return sorted
}

func replace(text string, secrets []string) string {
	var pairs []string
	for _, secret := range longestFirst(secrets) {
		if strings.Contains(text, secret) {
			pairs = append(pairs, secret, Hidden)
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
