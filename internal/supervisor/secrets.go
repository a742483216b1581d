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

// Secrets returns the passwords in an entry's commands and variables, longest first.
func (e Entry) Secrets() (secrets []string) {
	words := slices.Concat(e.Start, e.BeforeStart, e.AfterStart, e.Env)
	for i, word := range words {
		key, value, joined := strings.Cut(strings.Trim(word, `"`), "=")
		switch {
		case secretKey.MatchString(key) && joined:
			secrets = append(secrets, strings.Trim(value, `"`))
		case secretKey.MatchString(key) && i+1 < len(words):
			secrets = append(secrets, words[i+1])
		case strings.EqualFold(key, "-login") && i+2 < len(words):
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

// Hide takes the entry's passwords out of a text, and whatever else looks like one.
func (e Entry) Hide(text string) string {
	var pairs []string
	for _, secret := range e.Secrets() {
		pairs = append(pairs, secret, hidden)
	}
	return secretText.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "${1}"+hidden)
}

// Command returns the command line as it may be shown.
func (e Entry) Command() string { return e.Hide(strings.Join(e.Start, " ")) }
