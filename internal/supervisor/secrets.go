package supervisor

import (
	"regexp"
	"slices"
	"strings"
)

const hidden = "(hidden)"

var (
	// secretKey matches the name of an argument or a variable that holds a password.
	secretKey = regexp.MustCompile(`(?i)^([-+/\w]*(pass(word|wd)?(admin)?|secret|token)|[-+/]+pwd?)$`)
	// secretText finds such a name with its value, or Steam's `-login USER PASSWORD`, in a line that a launcher has echoed.
	secretText = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?(?:admin)?|secret|token|[-+/]pwd?)=|[-+]login +\S+ +)("[^"\n]*"|\S+)`)
)

// Secrets returns the passwords in an HC's command line and variables, longest first.
func (h HC) Secrets() (secrets []string) {
	words := slices.Concat(h.Start, h.Env)
	for i, word := range words {
		key, value, joined := strings.Cut(strings.Trim(word, `"`), "=")
		switch {
		case secretKey.MatchString(key) && joined:
			secrets = append(secrets, strings.Trim(value, `"`))
		case secretKey.MatchString(key) && i+1 < len(h.Start):
			secrets = append(secrets, words[i+1])
		case strings.EqualFold(key, "-login") && i+2 < len(h.Start):
			secrets = append(secrets, words[i+2])
		default: // a whole command line, given to a shell
			for _, match := range secretText.FindAllStringSubmatch(word, -1) {
				secrets = append(secrets, strings.Trim(match[2], `"`))
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// Hide takes the HC's passwords out of a text, and whatever else looks like one.
func (h HC) Hide(text string) string {
	var pairs []string
	for _, secret := range h.Secrets() {
		pairs = append(pairs, secret, hidden)
	}
	return secretText.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "${1}"+hidden)
}

// Command returns the command line as it may be shown.
func (h HC) Command() string { return h.Hide(strings.Join(h.Start, " ")) }

// String keeps passwords out of whatever prints an HC.
func (h HC) String() string { return h.Name }
