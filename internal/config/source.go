package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Source says where loaded settings came from.
type Source struct {
	Instance string
	Places   Places
	// File is the configuration file that was read, or "".
	File string
	// Warnings are about what is odd, but does not stop an agent.
	Warnings []string

	// service says that the settings are those of the system's service.
	service bool
	// origins holds, by key, the line, variable or flag that gave a setting.
	origins map[string]string
}

// AddPlaceFlags adds the flags that choose a configuration file.
func AddPlaceFlags(flags *pflag.FlagSet) {
	flags.String("config", "", "the configuration `file` (default: the usual place, if it has one)")
	AddInstanceFlag(flags)
}

// AddInstanceFlag adds --instance.
func AddInstanceFlag(flags *pflag.FlagSet) {
	flags.String("instance", "", "the `name` of a further fleet on this host, with its own files, ports and service")
}

// AddFlags adds the agent's flags.
func AddFlags(flags *pflag.FlagSet) {
	usual := Default()
	AddPlaceFlags(flags)
	flags.String("name", usual.Name, "this node's name, unique in the fleet")
	flags.String("role", usual.Role, "server, hc or client")
	flags.String("data-dir", usual.DataDir, "the `folder` for this node's data")
	flags.String("bridge", usual.Bridge, "the loopback `address` where games call in")
	flags.String("http", usual.HTTP, "the `address` of the API, the page and the metrics")
	flags.String("gossip", usual.Gossip, "the `address` for gossip between nodes")
	flags.String("raft", usual.Raft, "the `address` for replication between nodes")
	flags.String("advertise", "", "the `IP` at which other nodes reach this host, if not the gossip address")
	flags.StringSlice("join", nil, "a peer's gossip `address`; repeatable")
	flags.String("key-file", "", "the `file` that holds the fleet key")
}

// ServiceFlags returns the flags that an instance's service runs with.
func ServiceFlags(instance string) *pflag.FlagSet {
	flags := new(pflag.FlagSet)
	flags.Bool("service", true, "")
	AddInstanceFlag(flags)
	_ = flags.Set("instance", instance) // any text will do
	return flags
}

// ForgetVariables drops this process's HCD_* variables, which a service would not have.
func ForgetVariables() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HCD_") && name != "HCD_INSTANCE" {
			os.Unsetenv(name)
		}
	}
}

// given returns the value of a flag or, failing that, of its variable.
func given(flags *pflag.FlagSet, name string) string {
	if flags.Changed(name) {
		return flags.Lookup(name).Value.String()
	}
	return os.Getenv(variable(name))
}

func flagName(key string) string { return strings.ReplaceAll(key, "_", "-") }

func variable(key string) string {
	return "HCD_" + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(key))
}

// Instance returns the instance that a flag or a variable names, or "".
func Instance(flags *pflag.FlagSet) (string, error) {
	instance := strings.ToLower(given(flags, "instance"))
	if !instancePattern.MatchString(instance) {
		return "", fmt.Errorf("--instance is %q: a name is up to 32 letters, digits, - and _", instance)
	}
	return instance, nil
}

var errNoInstance = errors.New("no such instance")

// find chooses the configuration file. A service has the system's, whichever user it runs as.
func find(flags *pflag.FlagSet) (Source, error) {
	instance, err := Instance(flags)
	if err != nil {
		return Source{}, err
	}
	source := Source{Instance: instance, Places: SystemPlaces(instance)}
	source.service, _ = flags.GetBool("service")
	present := !isMissing(source.Places.Config)
	if !source.service {
		source.Places, present, err = locate(given(flags, "config"), instance)
	}
	if present {
		source.File = source.Places.Config
	} else if err == nil && instance != "" {
		// The default ports would be those of another fleet.
		err = fmt.Errorf("%w: %s is missing; make it with `hcd init --instance %s`", errNoInstance, source.Places.Config, instance)
	}
	return source, err
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// blame starts each line of an error with the origin of the setting that it is about.
func (s Source) blame(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		if key, _, _ := strings.Cut(line, " "); s.origins[key] != "" {
			lines[i] = s.origins[key] + ": " + line
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Value is one setting in force.
type Value struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Origin is "default", a file and line, a variable or a flag.
	Origin string `json:"origin"`
}

// Values lists every setting, with secrets hidden.
func (c Config) Values() (values []Value) {
	for _, leaf := range c.settings() {
		origin := cmp.Or(c.Source.origins[leaf.key], "default")
		values = append(values, Value{Key: leaf.key, Value: leaf.shown(), Origin: origin})
	}
	return values
}
