package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"time"
)

// Config describes one node.
type Config struct {
	// Name is unique among the fleet's live nodes.
	Name string
	// Role, Version and Alerts are only shown to the others.
	Role, Version string
	Alerts        bool
	DataDir       string
	// Gossip and Raft are the addresses to listen on.
	Gossip, Raft netip.AddrPort
	// Advertise is where the others reach this host, if not at the Gossip address.
	Advertise netip.Addr
	// FindAdvertise, if set, says that Advertise is a guess, and guesses again. It is
	// asked while no peer reaches the node, since a service may start before the network.
	FindAdvertise func() netip.Addr
	// Join holds gossip addresses of peers, tried for ever.
	Join []string
	// Key is the fleet's secret. Without one, a node stays on loopback.
	Key    []byte
	Timing Timing
	Log    *slog.Logger
}

// Timing trades how soon a failure is seen against false alarms and idle work.
type Timing struct {
	// ProbeEvery is the gossip probe interval. A host is dead after about six.
	ProbeEvery time.Duration `mapstructure:"probe_every"`
	// LeaderTimeout is how long a leader may be unheard before an election.
	LeaderTimeout time.Duration `mapstructure:"leader_timeout"`
	// RejoinEvery is how often missing peers are called.
	RejoinEvery time.Duration `mapstructure:"rejoin_every"`
	// ReplaceAfter is how long a voter may be down before a spare node takes its vote.
	ReplaceAfter time.Duration `mapstructure:"replace_after"`
	// DiskRetry is how often a failed disk is tried again.
	DiskRetry time.Duration `mapstructure:"disk_retry"`
	// WriteTimeout is how long a write waits for its commit. It is also how long
	// the disk may take before it counts as hanging, but that is never under 4 s.
	WriteTimeout time.Duration `mapstructure:"write_timeout"`
}

// DefaultTiming returns the shipped timing.
func DefaultTiming() Timing {
	return Timing{
		ProbeEvery:    400 * time.Millisecond,
		LeaderTimeout: 450 * time.Millisecond,
		RejoinEvery:   time.Second,
		ReplaceAfter:  15 * time.Second,
		DiskRetry:     3 * time.Second,
		WriteTimeout:  4 * time.Second,
	}
}

// Validate names each setting that is out of range.
func (t Timing) Validate() error {
	const least = 20 * time.Millisecond
	check := func(key string, value time.Duration) error {
		if value < least {
			return fmt.Errorf("cluster.%s must be at least %v", key, least)
		}
		return nil
	}
	return errors.Join(
		check("probe_every", t.ProbeEvery), check("leader_timeout", t.LeaderTimeout),
		check("rejoin_every", t.RejoinEvery), check("replace_after", t.ReplaceAfter),
		check("disk_retry", t.DiskRetry), check("write_timeout", t.WriteTimeout),
	)
}

func (c Config) onLoopback() bool { return c.Gossip.Addr().IsLoopback() && c.Raft.Addr().IsLoopback() }
