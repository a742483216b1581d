package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"hcd/cluster"
	"hcd/internal/config"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented configuration and the fleet key, and show how to add a host",
		Long: "Write a commented configuration and the fleet key, and print the command that joins another host.\n" +
			"It is safe to run again: it changes only the settings that its flags name.",
		Example: "  hcd init                            one box\n" +
			"  hcd init --advertise 192.168.1.10   the first of several hosts\n" +
			"  hcd init --instance second          a second game server on this box\n" +
			"  hcd init --role client              a player's machine",
		Args: takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			node, err := config.Init(cmd.Flags())
			if err != nil {
				return err
			}
			printFiles(cmd.OutOrStdout(), node)
			printStart(cmd.OutOrStdout(), node)
			printJoin(cmd.OutOrStdout(), node)
			return nil
		},
	}
	config.AddInitFlags(cmd.Flags())
	return cmd
}

// placeFlags is what a command needs to find this configuration.
func placeFlags(source config.Source) string {
	if file := source.Places.Config; file != config.OwnPlaces(source.Instance).Config && file != config.SystemPlaces(source.Instance).Config {
		return ` --config "` + file + `"`
	}
	return config.InstanceFlag(source.Instance)
}

func printFiles(w io.Writer, s config.Setup) {
	verb := "Kept"
	if s.Created {
		verb = "Wrote"
	} else if s.Changed {
		verb = "Updated"
	}
	fmt.Fprintln(w, verb, "the configuration,", s.Source.Places.Config)
	if s.WroteKey {
		fmt.Fprintln(w, "Wrote the fleet key,", s.KeyFile)
	}
	switch {
	case s.NewFleet:
		fmt.Fprintln(w, "Started a new fleet in", s.DataDir)
	case s.Role != config.RoleClient && !s.OnLoopback() && len(s.Join) == 0 && !cluster.HasFleet(s.DataDir):
		fmt.Fprintln(w, "This host has no fleet's data. If its fleet lives on, it rejoins once started; --join ADDRESS helps it.\n"+
			"If that fleet is gone, run this again with --new-fleet.")
	}
	if s.Bridge != config.Default().Bridge {
		fmt.Fprintf(w, "Games must call %s: put `bridge = %[1]s` in hcd.ini beside their hcd.dll, or set HCD_BRIDGE for them.\n", s.Bridge)
	}
}

func printStart(w io.Writer, s config.Setup) {
	switch flags := placeFlags(s.Source); {
	case s.Source.Places.Config != config.SystemPlaces(s.Source.Instance).Config:
		fmt.Fprintf(w, "\nStart it:\n    hcd agent%s\n", flags)
		fmt.Fprintln(w, "The service does not read this file. To set that up, run `hcd init` as an administrator, without --config.")
	case s.Created:
		fmt.Fprintf(w, "\nStart it, now and at each boot:\n    hcd service install%s\n", flags)
		if s.Role != config.RoleClient {
			fmt.Fprintf(w, "Or, with the games running, have it look after them too:\n    hcd setup%s\n", flags)
		}
	case s.Changed || s.WroteKey:
		fmt.Fprintf(w, "\nStart or restart it with these settings:\n    hcd service install%s\n", flags)
	}
}

func printJoin(w io.Writer, s config.Setup) {
	if s.Role == config.RoleClient {
		return
	}
	_, gossipPort, _ := net.SplitHostPort(s.Gossip)
	_, raftPort, _ := net.SplitHostPort(s.Raft)
	ip := cmp.Or(s.HostIP(), "THIS-HOSTS-IP")
	if s.OnLoopback() {
		fmt.Fprintf(w, "\nThat is all for one box. For HCs on another host, first let it in, here:\n    hcd init%s --advertise %s\n", placeFlags(s.Source), ip)
	} else {
		fmt.Fprintf(w, "\nThe firewall must let the fleet's other hosts reach port %s (TCP and UDP) and %s (TCP).\n", gossipPort, raftPort)
	}
	fmt.Fprintf(w, "To join another host, run this there as an administrator. It holds the key, so keep it private:\n    hcd init%s --role hc --join %s --key %s\n",
		config.InstanceFlag(s.Source.Instance), net.JoinHostPort(ip, gossipPort), shellWord(string(s.Key)))
}

// shellWord quotes a key that someone wrote by hand.
func shellWord(word string) string {
	if strings.ContainsAny(word, " &|<>;()*?#'") {
		return `"` + word + `"`
	}
	return word
}
