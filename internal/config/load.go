package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// Source says where loaded settings came from.
type Source struct {
	Instance string
	Places   Places
	// File is the configuration file that was read, or "".
	File string
	// Warnings are about what is odd, but does not stop an agent.
	Warnings []string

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

// Load returns the valid settings of an agent, with its key. flags may hold any of AddFlags' flags.
func Load(flags *pflag.FlagSet) (Config, error) {
	source, err := find(flags)
	if err != nil {
		return Config{}, err
	}
	return load(source, flags)
}

// LoadService is Load for an instance's service: from the system's places,
// whichever user it runs as, and always with a log file.
func LoadService(instance string) (Config, error) {
	source := Source{Instance: instance, Places: SystemPlaces(instance)}
	if _, err := os.Stat(source.Places.Config); !errors.Is(err, fs.ErrNotExist) || instance != "" {
		source.File = source.Places.Config
	}
	c, err := load(source, new(pflag.FlagSet))
	c.Log.File = cmp.Or(c.Log.File, source.Places.Log)
	return c, err
}

// ForgetVariables drops this process's HCD_* variables, which a service would not have.
func ForgetVariables() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HCD_") && name != "HCD_INSTANCE" {
			os.Unsetenv(name)
		}
	}
}

func load(source Source, flags *pflag.FlagSet) (Config, error) {
	c, err := layer(source, flags)
	if err == nil {
		err = c.Source.blame(c.Validate())
	}
	if err == nil {
		c.findAdvertise()
		if open := c.CheckSecrets(); open != nil {
			c.Source.Warnings = append(c.Source.Warnings, open.Error())
		}
		err = c.loadKey()
	}
	return c, err
}

// Check is Load for a user who need not be allowed to read the key.
func Check(flags *pflag.FlagSet) (Config, error) {
	c, err := Load(flags)
	if errors.Is(err, errPrivateKey) {
		c.Source.Warnings, err = append(c.Source.Warnings, "the key was not checked: "+err.Error()), nil
	}
	return c, err
}

// LoadClient returns the settings for a command that only talks to an agent,
// with addresses that can be dialled. Unless it was asked to use a configuration
// file, it does without one that is private and, given an address, one that is broken.
func LoadClient(flags *pflag.FlagSet) (Config, error) {
	source, err := find(flags)
	c := Config{}
	if err == nil {
		c, err = layer(source, flags)
	}
	addressed := given(flags, "http") != "" || flags.Changed("bridge")
	if (err != nil && addressed || errors.Is(err, fs.ErrPermission)) && given(flags, "config")+given(flags, "instance") == "" {
		c, err = layer(Source{Places: OwnPlaces("")}, flags)
	}
	c.HTTP = clientAddress(c.HTTP)
	return c, err
}

// clientAddress takes the API's address also as a browser shows it.
func clientAddress(address string) string {
	return Dialable(tidyAddress(strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")))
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

func find(flags *pflag.FlagSet) (Source, error) {
	instance, err := Instance(flags)
	if err != nil {
		return Source{}, err
	}
	places, present, err := locate(given(flags, "config"), instance)
	source := Source{Instance: instance, Places: places}
	if present {
		source.File = places.Config
	} else if err == nil && instance != "" {
		// The default ports would be those of another fleet.
		err = fmt.Errorf("%w: %s is missing; make it with `hcd init --instance %s`", errNoInstance, places.Config, instance)
	}
	return source, err
}

// layer has viper put the file over the defaults, variables over the file and flags over all.
// It notes each value's origin and parses it itself, since viper's errors give no line and no fix.
func layer(source Source, flags *pflag.FlagSet) (Config, error) {
	defaults, v := Default(), viper.New()
	defaults.DataDir, source.origins = source.Places.Data, map[string]string{}
	known, written := newSchema(defaults), &file{}
	if source.File != "" {
		var err error
		if written, err = readFile(source.File, known); err != nil {
			return Config{}, err
		}
	}
	source.Warnings = known.checkVariables()
	faults := []error{v.MergeConfigMap(written.values)}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		leaf := known[key]
		v.SetDefault(key, leaf.value)
		if line := written.lineOf[key]; line != 0 {
			source.origins[key] = written.place(line)
		}
		if name := variable(key); os.Getenv(name) != "" {
			source.origins[key] = name
			faults = append(faults, v.BindEnv(key, name))
		}
		if name := flagName(key); flags.Changed(name) {
			source.origins[key] = "--" + name
			faults = append(faults, v.BindPFlag(key, flags.Lookup(name)))
		}
		if text, isText := v.Get(key).(string); isText {
			value, err := leaf.parse(text)
			if err != nil {
				faults = append(faults, fmt.Errorf("%s is %q, %w", key, text, err))
			}
			v.Set(key, value)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return Config{}, source.blame(err)
	}
	c := Config{Source: source}
	err := v.Unmarshal(&c)
	c.tidy()
	return c, err
}

func (c *Config) tidy() {
	c.tidyAddresses()
	c.Role, c.Log.Level = strings.ToLower(c.Role), strings.ToLower(c.Log.Level)
	c.Alerts.Format = strings.ToLower(c.Alerts.Format)
	other := c.Delegation.Kinds["other"]
	for name, kind := range c.Delegation.Kinds {
		if c.Source.origins[kindsKey+"."+name+".size"] == "" {
			kind.Size = cmp.Or(kind.Size, other.Size)
		}
		kind.Spread = strings.ToLower(cmp.Or(kind.Spread, other.Spread))
		kind.Fallback = strings.ToLower(cmp.Or(kind.Fallback, other.Fallback))
		c.Delegation.Kinds[name] = kind
	}
}

// checkVariables admits the kinds that variables name, and warns of slips. It
// cannot refuse them: the extension and alerts' commands have HCD_* variables too.
func (s schema) checkVariables() (warnings []string) {
	names := []string{"HCD_CONFIG", "HCD_INSTANCE"}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		names = append(names, variable(key))
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "HCD_") || slices.Contains(names, name) {
			continue
		}
		if rest, ok := strings.CutPrefix(name, variable(kindsKey)+"_"); ok && strings.Contains(rest, "_") {
			last := strings.LastIndex(rest, "_")
			if key, err := s.addKind(strings.ToLower(rest[:last])); err == nil && slices.Contains(s.under(key), strings.ToLower(rest[last+1:])) {
				continue
			}
		}
		if near := nearest(name, names); near != "" {
			warnings = append(warnings, fmt.Sprintf("the variable %s is not a setting; did you mean %s?", name, near))
		}
	}
	return warnings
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
		text := leaf.text()
		if leaf.secret && text != "" && text != "[]" {
			text = "(hidden)"
		}
		values = append(values, Value{leaf.key, text, cmp.Or(c.Source.origins[leaf.key], "default")})
	}
	return values
}
