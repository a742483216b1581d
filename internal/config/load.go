package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"hcd/internal/health"
)

// Purpose says which of the settings must be right for Load to succeed.
type Purpose int

const (
	// ForAgent needs every setting, and the fleet key.
	ForAgent Purpose = iota
	// ForReview is ForAgent for a user who may not be allowed to read the key.
	ForReview
	// ForSupervisor needs the supervisor's settings, and the agent's address.
	ForSupervisor
	// ForCommand needs only the agent's address. Any other fault is a warning,
	// since an agent runs on beside a file with a typo in it, and must stay within reach.
	ForCommand
)

// Load reads the settings. flags may hold any of AddFlags' flags.
// With an error, it still returns all that it could read.
func Load(flags *pflag.FlagSet, purpose Purpose) (Config, error) {
	source, notFound := find(flags)
	c, err := layer(source, flags)
	err = cmp.Or(notFound, err)
	if source.service {
		c.Log.File = cmp.Or(c.Log.File, source.Places.Log)
	}
	switch {
	case purpose == ForCommand:
		return c.forCommand(flags, err)
	case purpose == ForSupervisor && errors.Is(err, fs.ErrPermission):
		return c, errors.Join(err, errors.New("`hcd supervise install`, run as an administrator, lets the supervisor's user read it"))
	case purpose == ForSupervisor:
		c.HTTP = clientAddress(c.HTTP)
		return c, cmp.Or(err, c.Source.blame(errors.Join(c.Supervisor.Validate(), c.Log.Validate())))
	case err != nil:
		return c, err
	}
	c, err = c.forAgent()
	if purpose == ForReview && errors.Is(err, errPrivateKey) {
		c.Source.Warnings = append(c.Source.Warnings, "the key was not checked: "+err.Error())
		return c, nil
	}
	return c, err
}

func (c Config) forAgent() (Config, error) {
	if err := c.Validate(); err != nil {
		return c, c.Source.blame(err)
	}
	c.findAdvertise()
	if open := c.CheckSecrets(); open != nil {
		c.Source.Warnings = append(c.Source.Warnings, open.Error())
	}
	err := c.loadKey()
	return c, err
}

// forCommand falls back on the published addresses if the file's own cannot be read.
// It never guesses the default address for a fleet that was named.
func (c Config) forCommand(flags *pflag.FlagSet, fault error) (Config, error) {
	c.Source.Warnings = nil
	if fault != nil && c.Source.origins["http"] == "" {
		public, err := layer(Source{File: addressFile(c.Source.Places.Config)}, flags)
		if err != nil && given(flags, "config")+given(flags, "instance") != "" {
			return c, fault
		}
		c.HTTP = public.HTTP
		c.Bridge = public.Bridge
	}
	if fault != nil && !errors.Is(fault, fs.ErrPermission) {
		c.Source.Warnings = []string{fault.Error()}
	}
	c.HTTP = clientAddress(c.HTTP)
	return c, nil
}

// clientAddress takes the API's address also as a browser shows it.
func clientAddress(address string) string {
	return Dialable(tidyAddress(strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")))
}

// layer has viper put the file over the defaults, variables over the file and flags over all.
// It notes each value's origin, so that an error can say where the value is.
func layer(source Source, flags *pflag.FlagSet) (Config, error) {
	defaults := Default()
	defaults.DataDir = source.Places.Data
	known := newSchema(defaults)
	written, fileFaults := readFile(source.File, known)
	source.Warnings = known.checkVariables()
	source.origins = map[string]string{}

	v := viper.New()
	faults := []error{v.MergeConfigMap(written.values)}
	for key, leaf := range known {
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
	}
	c := Config{Source: source}
	faults = append(faults, byKey(v.Unmarshal(&c, viper.DecodeHook(decodeText)))...)
	c.tidy()
	return c, cmp.Or(fileFaults, source.blame(errors.Join(faults...)))
}

// decodeText is viper's hook for a value that was written as text.
func decodeText(_, target reflect.Type, value any) (any, error) {
	text, isText := value.(string)
	if !isText {
		return value, nil
	}
	parsed, err := parseAs(reflect.Zero(target).Interface(), text)
	if err != nil {
		return nil, fmt.Errorf("is %q, %w", text, err)
	}
	return parsed, nil
}

// byKey takes viper's error apart into one for each setting, which starts with its key.
func byKey(err error) (faults []error) {
	switch err := err.(type) { //nolint:errorlint // It walks the tree itself, to find every leaf.
	case *mapstructure.DecodeError:
		key := strings.NewReplacer("[", ".", "]", "").Replace(err.Name())
		return []error{fmt.Errorf("%s %w", key, err.Unwrap())}
	case interface{ Unwrap() error }:
		return byKey(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			faults = append(faults, byKey(inner)...)
		}
		return faults
	}
	return []error{err}
}

func (c *Config) tidy() {
	c.tidyAddresses()
	c.Role = strings.ToLower(c.Role)
	c.Log.Level = strings.ToLower(c.Log.Level)
	c.Alerts.Format = health.Format(strings.ToLower(string(c.Alerts.Format)))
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

// checkVariables admits the kinds that variables name, and warns of typos. It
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
