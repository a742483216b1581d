// Package config reads an agent's settings: a YAML file, then HCD_* variables,
// then flags, each overriding the one before.
//
// A setting is a field of Config, or of a struct in it, with a mapstructure tag.
// It may be a string, bool, int, float64, time.Duration or []string. The tag
// secret:"true" keeps its value out of all output, and path:"true" makes a
// relative path in a file start from that file's folder.
package config

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/supervisor"
	"hcd/internal/telemetry/logging"
	"hcd/watchdog"
)

// The roles of a node.
const (
	RoleServer = "server"
	RoleHC     = "hc"
	RoleClient = "client"
)

// maxName is the longest host name.
const maxName = 64

// Config is every setting of an agent.
type Config struct {
	Name    string `mapstructure:"name"`
	Role    string `mapstructure:"role"`
	DataDir string `mapstructure:"data_dir" path:"true"`

	Bridge    string   `mapstructure:"bridge"`
	HTTP      string   `mapstructure:"http"`
	Gossip    string   `mapstructure:"gossip"`
	Raft      string   `mapstructure:"raft"`
	Advertise string   `mapstructure:"advertise"`
	Join      []string `mapstructure:"join"`

	// Token, if set, is asked of whoever calls the API.
	Token string `mapstructure:"token" secret:"true"`

	KeyFile string `mapstructure:"key_file" path:"true"`
	// Key is the fleet's secret, read from KeyFile.
	Key []byte `mapstructure:"-"`

	Alerts     health.Config     `mapstructure:"alerts"`
	Log        logging.Config    `mapstructure:"log"`
	History    history.Config    `mapstructure:"history"`
	Limits     Limits            `mapstructure:"limits"`
	Cluster    cluster.Timing    `mapstructure:"cluster"`
	Delegation delegation.Config `mapstructure:"delegation"`
	Watchdog   watchdog.Config   `mapstructure:"watchdog"`
	Supervisor supervisor.Config `mapstructure:"supervisor"`

	// Source says where the settings came from, if they were loaded.
	Source Source `mapstructure:"-"`
}

// Limits bounds what games may ask of the bridge.
type Limits struct {
	Connections int `mapstructure:"connections"`
}

// Default returns the settings of an agent that is given none.
func Default() Config {
	host, _ := os.Hostname()
	return Config{
		Name: host, Role: RoleServer, DataDir: OwnPlaces("").Data,
		Bridge: "127.0.0.1:7460", HTTP: "127.0.0.1:7461", Gossip: "127.0.0.1:7462", Raft: "127.0.0.1:7463",
		Alerts:     health.DefaultConfig(),
		Log:        logging.DefaultConfig(),
		History:    history.DefaultConfig(),
		Limits:     Limits{Connections: 1024},
		Cluster:    cluster.DefaultTiming(),
		Delegation: delegation.DefaultConfig(),
		Watchdog:   watchdog.DefaultConfig(),
		Supervisor: supervisor.DefaultConfig(),
	}
}

// Validate gives a line for each setting that is wrong. A line starts with the setting's key.
func (c Config) Validate() error {
	return errors.Join(
		c.validateNode(),
		c.validateAddresses(),
		c.Alerts.Validate(),
		c.Log.Validate(),
		c.History.Validate(),
		c.Cluster.Validate(),
		c.Delegation.Validate(),
		c.Watchdog.Validate(),
		c.Supervisor.Validate(),
	)
}

func (c Config) validateNode() error {
	var faults []error
	if c.Name == "" || len(c.Name) > maxName || !utf8.ValidString(c.Name) || strings.ContainsFunc(c.Name, unicode.IsControl) {
		faults = append(faults, fmt.Errorf("name is %q: it must be 1 to %d bytes of plain text", c.Name, maxName))
	}
	if c.Role != RoleServer && c.Role != RoleHC && c.Role != RoleClient {
		faults = append(faults, fmt.Errorf("role is %q, not one of server, hc, client", c.Role))
	}
	if c.DataDir == "" && c.Role != RoleClient {
		faults = append(faults, errors.New("data_dir is empty: give a folder for this node's data"))
	}
	if c.Token != "" && (len(c.Token) < minKey || strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		faults = append(faults, fmt.Errorf("token must be %d or more ASCII letters, digits or signs, with no spaces", minKey))
	}
	if madeKey.MatchString(filepath.Base(c.KeyFile)) {
		faults = append(faults, errors.New("key_file names a file, but this is the key itself: leave it out, and give the key to `hcd init --key`"))
	}
	for name, kind := range c.Delegation.Kinds {
		// Delegation would take it for one that is not set.
		if key := kindsKey + "." + name + ".size"; kind.Size == 0 && c.Source.origins[key] != "" {
			faults = append(faults, fmt.Errorf("%s must be above zero", key))
		}
	}
	if c.Limits.Connections < 1 {
		faults = append(faults, errors.New("limits.connections must be above zero"))
	}
	return errors.Join(faults...)
}

// Node returns the settings as the cluster takes them.
func (c Config) Node() (cluster.Config, error) {
	node := cluster.Config{Name: c.Name, Role: c.Role, Alerts: c.Alerts.Sends(), DataDir: c.DataDir, Join: c.Join, Key: c.Key, Timing: c.Cluster}
	var faults [3]error
	node.Gossip, faults[0] = netip.ParseAddrPort(c.Gossip)
	node.Raft, faults[1] = netip.ParseAddrPort(c.Raft)
	if c.Advertise != "" {
		node.Advertise, faults[2] = netip.ParseAddr(c.Advertise)
	}
	if c.Source.origins["advertise"] == fromNetwork {
		// A service can start before the network, so the node goes on looking.
		c.Advertise = ""
		node.FindAdvertise = func() netip.Addr {
			found, _ := netip.ParseAddr(c.HostIP())
			return found
		}
	}
	return node, errors.Join(faults[:]...)
}
