package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hcd/configs"
)

// hostsHeading starts the end of the server's sample, which one box can do without.
const hostsHeading = "\n# More than one host\n"

// compose returns the configuration file with the settings that Init has changed.
func (s *Setup) compose(before Config, flags *pflag.FlagSet) (text string, err error) {
	sample, err := configs.Files.ReadFile(s.Role + ".yaml")
	if err != nil {
		return "", err
	}
	path := s.Source.Places.Config
	text, hosts, hasHosts := strings.Cut(string(sample), hostsHeading)
	if !s.Created {
		text, err = readText(path)
		if err != nil {
			return "", err
		}
	}
	opened := s.Gossip != before.Gossip || s.Raft != before.Raft || !slices.Equal(s.Join, before.Join)
	if hasHosts && opened && !strings.Contains(text, hostsHeading) && !strings.Contains(text, "gossip:") {
		text += hostsHeading + hosts
	}
	old := newSchema(before)
	for _, leaf := range s.settings() {
		// A flag counts even if a variable of this shell has the same value.
		if leaf.text() == old[leaf.key].text() && (!flags.Changed(flagName(leaf.key)) || strings.HasPrefix(before.Source.origins[leaf.key], path)) {
			continue
		}
		if leaf.path && filepath.Dir(leaf.text()) == filepath.Dir(path) {
			leaf.value = filepath.Base(leaf.text())
		}
		text = setLine(text, leaf.key, yamlValue(leaf.value))
		s.Changed = true
	}
	if _, err := parseFile(path, text, newSchema(Default())); err != nil {
		return "", fmt.Errorf("cannot edit %s as it is laid out; make the change in an editor", path)
	}
	return text, nil
}

// setLine sets a top-level key: in place of its line, or else of its commented one.
func setLine(text, key, value string) string {
	name := strings.ReplaceAll(key, "_", "[_-]?")
	line := key + ": " + value
	for _, pattern := range []string{`(?im)^` + name + ` *:.*(\n( +[^#\s]|-).*)*`, `(?m)^#` + key + `:.*`} {
		if at := regexp.MustCompile(pattern).FindStringIndex(text); at != nil {
			return text[:at[0]] + line + text[at[1]:]
		}
	}
	return strings.TrimRight(text, "\n") + "\n" + line + "\n"
}

const webhookKey = "alerts.webhook"

// webhookLine matches the setting's line up to its value, also where the sample has it as a comment.
var webhookLine = regexp.MustCompile(`(?im)^( *)#?((?:alerts\.)?webhook *:).*`)

// SetWebhook stores the webhook in the configuration file, and leaves every other line as it is.
func (c Config) SetWebhook(url string) error {
	path := c.Source.Places.Config
	text, err := readText(path)
	if err != nil {
		return err
	}
	var edits []string
	for _, at := range webhookLine.FindAllStringSubmatchIndex(text, -1) {
		edits = append(edits, text[:at[3]]+text[at[4]:at[5]]+" "+yamlValue(url)+text[at[1]:])
	}
	for _, edited := range append(edits, setLine(text, webhookKey, yamlValue(url))) {
		if f, err := parseFile(path, edited, newSchema(Default())); err == nil && f.values[webhookKey] == url {
			return writeText(path, edited)
		}
	}
	return fmt.Errorf("cannot edit %s as it is laid out; set %s in an editor", path, webhookKey)
}

var plainValue = regexp.MustCompile(`^[\w/][\w./\\:-]*\w$`)

func yamlValue(value any) string {
	if list, ok := value.([]string); ok {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = yamlValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	text := fmt.Sprint(value)
	if plainValue.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// writeText writes a configuration file.
func writeText(path, text string) error {
	if runtime.GOOS == "windows" {
		text = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") // for older Notepads
	}
	return writeSecret(path, []byte(text))
}

// writeSecret makes a new file private. One that exists is copied first, and keeps who may read it.
func writeSecret(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return writePrivate(path, data)
	} else if err != nil {
		return err
	}
	if err := writePrivate(path+".old", old); err != nil {
		return err
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return errors.Join(err, os.WriteFile(path, old, 0o600))
	}
	return nil
}

// PublishAddresses lets every user's commands find the service, although its configuration file is private.
func (c Config) PublishAddresses() error {
	if c.Source.Places.Config != SystemPlaces(c.Source.Instance).Config {
		return nil
	}
	path := addressFile(c.Source.Places.Config)
	text := fmt.Sprintf("# hcd writes this file, so that every user's commands find the service. Change hcd.yaml instead.\nhttp: %s\nbridge: %s\n",
		yamlValue(c.HTTP), yamlValue(c.Bridge))
	if old, _ := os.ReadFile(path); string(old) == text {
		return nil
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

// MakePrivate writes a file again, with the rights that `hcd init` gives a key.
func MakePrivate(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return writePrivate(path, data)
}

func writePrivate(path string, data []byte) error {
	_ = os.Remove(path + ".new")
	file, err := createPrivate(path + ".new")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
