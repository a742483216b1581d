package config

import (
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// AddFlags adds the agent's flags.
func AddFlags(flags *pflag.FlagSet) {
	usual := Default()
	flags.String("config", "", "the configuration `file`")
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

// Load returns the valid settings in force. flags may hold any of AddFlags' flags.
func Load(flags *pflag.FlagSet) (Config, error) {
	v, config := viper.New(), Default()
	v.SetEnvPrefix("hcd")
	v.AutomaticEnv()
	flags.VisitAll(func(flag *pflag.Flag) { _ = v.BindPFlag(strings.ReplaceAll(flag.Name, "-", "_"), flag) })
	if file := v.GetString("config"); file != "" {
		v.SetConfigFile(file)
		v.SetConfigType("yaml")
		if err := v.ReadInConfig(); err != nil {
			return config, err
		}
	}
	err := v.Unmarshal(&config)
	if err == nil && config.KeyFile != "" {
		config.Key, err = os.ReadFile(config.KeyFile)
	}
	if err != nil {
		return config, err
	}
	return config, config.Validate()
}
