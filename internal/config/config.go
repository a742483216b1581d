// Package config reads an agent's settings: a YAML file, then HCD_* variables,
// then flags, each overriding the one before.
package config

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/watchdog"
)

// The roles of a node.
const (
	RoleServer = "server"
	RoleHC     = "hc"
	RoleClient = "client"
)

// Config is every setting of an agent.
type Config struct {
	Name    string `mapstructure:"name"`
	Role    string `mapstructure:"role"`
	DataDir string `mapstructure:"data_dir"`

	Bridge    string   `mapstructure:"bridge"`
	HTTP      string   `mapstructure:"http"`
	Gossip    string   `mapstructure:"gossip"`
	Raft      string   `mapstructure:"raft"`
	Advertise string   `mapstructure:"advertise"`
	Join      []string `mapstructure:"join"`

	KeyFile string `mapstructure:"key_file"`
	// Key is the fleet's secret, read from KeyFile.
	Key []byte `mapstructure:"-"`

	Limits     Limits            `mapstructure:"limits"`
	Cluster    cluster.Timing    `mapstructure:"cluster"`
	Delegation delegation.Config `mapstructure:"delegation"`
	Watchdog   watchdog.Config   `mapstructure:"watchdog"`
}

// Limits bounds what games may ask of the bridge.
type Limits struct {
	Connections int `mapstructure:"connections"`
}

// Default returns the settings of an agent that is given none.
func Default() Config {
	host, _ := os.Hostname()
	home, _ := os.UserConfigDir()
	return Config{
		Name: host, Role: RoleServer, DataDir: filepath.Join(home, "hcd", "data"),
		Bridge: "127.0.0.1:7460", HTTP: "127.0.0.1:7461", Gossip: "127.0.0.1:7462", Raft: "127.0.0.1:7463",
		Limits:  Limits{Connections: 1024},
		Cluster: cluster.DefaultTiming(), Delegation: delegation.DefaultConfig(), Watchdog: watchdog.DefaultConfig(),
	}
}

// Validate names each setting that is wrong.
func (c Config) Validate() error {
	faults := []error{c.Cluster.Validate(), c.Delegation.Validate(), c.Watchdog.Validate()}
	if c.Role != RoleServer && c.Role != RoleHC && c.Role != RoleClient {
		faults = append(faults, fmt.Errorf("role is server, hc or client, not %q", c.Role))
	}
	if bridge, err := netip.ParseAddrPort(c.Bridge); err != nil || !bridge.Addr().IsLoopback() {
		faults = append(faults, fmt.Errorf("bridge must be a loopback address with a port, not %q", c.Bridge))
	}
	_, err := c.Node()
	return errors.Join(append(faults, err)...)
}

// Node returns the settings as the cluster takes them.
func (c Config) Node() (cluster.Config, error) {
	node := cluster.Config{Name: c.Name, Role: c.Role, DataDir: c.DataDir, Join: c.Join, Key: c.Key, Timing: c.Cluster}
	var faults [3]error
	node.Gossip, faults[0] = netip.ParseAddrPort(c.Gossip)
	node.Raft, faults[1] = netip.ParseAddrPort(c.Raft)
	if c.Advertise != "" {
		node.Advertise, faults[2] = netip.ParseAddr(c.Advertise)
	}
	return node, errors.Join(faults[:]...)
}
