package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"hcd/cluster"
	"hcd/internal/freeport"
)

// Setup is what Init found and did, or what PlanInit found and would do.
type Setup struct {
	Config
	// Created and Changed are about the configuration file.
	Created, Changed   bool
	WroteKey, NewFleet bool

	text string // of the configuration file
}

// AddInitFlags adds the flags of Init.
func AddInitFlags(flags *pflag.FlagSet) {
	AddFlags(flags)
	flags.Lookup("advertise").Usage = "this host's `IP`: lets other hosts join"
	flags.String("key", "", "the fleet `key`, as `hcd init` printed it on the first host")
	flags.Bool("new-fleet", false, "start a new fleet although this host was set up before, and has lost its data")
	// These matter only to those who have read about them.
	_ = flags.MarkHidden("gossip")
	_ = flags.MarkHidden("raft")
}

// Init sets up a node: its configuration file, its key and, on the first of
// several hosts, its fleet. Run again, it changes only what its flags name.
func Init(flags *pflag.FlagSet) (Setup, error) {
	s, err := PlanInit(flags)
	if err == nil {
		err = s.Write()
	}
	return s, err
}

// PlanInit works out what Init would do, and changes nothing.
func PlanInit(flags *pflag.FlagSet) (Setup, error) {
	source, err := find(flags)
	if err != nil && !errors.Is(err, errNoInstance) {
		return Setup{}, err
	}
	if isMissing(source.Places.Config) {
		source.File = ""
	}
	before, err := layer(source, new(pflag.FlagSet))
	if err != nil {
		return Setup{}, err
	}
	s := Setup{Created: source.File == ""}
	s.Config, err = layer(source, flags)
	if err != nil {
		return s, err
	}
	if err := s.complete(flags); err != nil {
		return s, err
	}
	if err := s.Validate(); err != nil {
		return s, s.Source.blame(err)
	}
	s.text, err = s.compose(before, flags)
	if err == nil && s.Role != RoleClient {
		err = s.planFleet(before, flags)
	}
	return s, err
}

// Write carries out a plan.
func (s *Setup) Write() (err error) {
	if s.WroteKey {
		err = writeSecret(s.KeyFile, fmt.Appendf(nil, "%s\n", s.Key))
	}
	if err == nil && s.NewFleet {
		s.NewFleet, err = cluster.Found(s.DataDir, s.Name)
	}
	if err == nil && (s.Created || s.Changed) {
		err = writeText(s.Source.Places.Config, s.text)
	}
	if err == nil {
		err = s.PublishAddresses()
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; run this as an administrator", err)
	}
	return err
}

// complete fills in what the flags imply.
func (s *Setup) complete(flags *pflag.FlagSet) error {
	if s.Role == RoleClient && (flags.Changed("join") || flags.Changed("key") || flags.Changed("advertise")) {
		return errors.New("a client node joins no fleet: leave out --join, --key and --advertise, or use --role hc")
	}
	if s.Created && s.Source.Instance != "" {
		if err := s.takeFreePorts(flags); err != nil {
			return err
		}
	}
	if s.Role != RoleClient {
		s.KeyFile = cmp.Or(s.KeyFile, filepath.Join(filepath.Dir(s.Source.Places.Config), "fleet.key"))
		s.KeyFile, _ = filepath.Abs(s.KeyFile)
		s.DataDir, _ = filepath.Abs(s.DataDir)
	}
	remote := s.Advertise != "" && !IsLoopback(s.Advertise)
	for _, peer := range s.Join {
		remote = remote || !IsLoopback(peer)
	}
	if _, port, _ := net.SplitHostPort(s.Gossip); remote && IsLoopback(s.Gossip) && !flags.Changed("gossip") {
		s.Gossip = "0.0.0.0:" + port
	}
	if host, _, err := net.SplitHostPort(s.Gossip); err == nil && !IsLoopback(s.Gossip) && IsLoopback(s.Raft) && !flags.Changed("raft") {
		_, port, _ := net.SplitHostPort(s.Raft)
		s.Raft = net.JoinHostPort(host, port)
	}
	return nil
}

// takeFreePorts moves the addresses up by tens, to ports that no program
// listens on and no other instance has been given.
func (s *Setup) takeFreePorts(flags *pflag.FlagSet) error {
	given := map[uint16]bool{}
	for _, other := range Instances() {
		for _, l := range other.listeners() {
			address, _ := netip.ParseAddrPort(*l.address)
			given[address.Port()] = true
		}
	}
	listeners := s.listeners()
	for first := uint16(7470); first < 8000; first += 10 {
		free := true
		for i := range uint16(len(listeners)) {
			free = free && !given[first+i] && freeport.Try(fmt.Sprint("127.0.0.1:", first+i), false) == nil
		}
		if !free {
			continue
		}
		for i, l := range listeners {
			if !flags.Changed(l.key) {
				*l.address = fmt.Sprint("127.0.0.1:", int(first)+i)
			}
		}
		return nil
	}
	return errors.New("no four ports in a row are free from 7470 to 7999")
}

// Instances returns the settings of every instance on this host, as far as they can be read.
func Instances() (all []Config) {
	for _, pattern := range []string{"hcd", "hcd-*"} {
		for _, places := range []Places{SystemPlaces(""), userPlaces("")} {
			files, _ := filepath.Glob(filepath.Join(places.Config, "..", "..", pattern, "hcd.yaml"))
			for _, path := range files {
				_, instance, _ := strings.Cut(filepath.Base(filepath.Dir(path)), "-")
				c, _ := layer(Source{Instance: instance, File: path}, new(pflag.FlagSet))
				all = append(all, c)
			}
		}
	}
	return all
}

// planFleet chooses the key, and asks for a new fleet where an agent would not found one by itself.
func (s *Setup) planFleet(before Config, flags *pflag.FlagSet) error {
	old, err := readKey(s.KeyFile)
	offered, _ := flags.GetString("key")
	offered = strings.TrimSpace(offered)
	hasFleet := cluster.HasFleet(s.DataDir)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case flags.Changed("key") && checkKey(offered) != nil:
		return fmt.Errorf("--key is cut short: %w", checkKey(offered))
	case flags.Changed("join") && hasFleet && len(before.Join) == 0 && (before.OnLoopback() || offered != "" && offered != string(old)):
		return fmt.Errorf("this host already has a fleet of its own, and two fleets never merge.\n"+
			"To give that one up, run `hcd leave --force`, or stop hcd and move %s away; then run this again", s.DataDir)
	case offered != "":
		s.Key = []byte(offered)
		s.WroteKey = offered != string(old)
	case missing && len(s.Join) > 0:
		return errors.New("joining needs the fleet's key: run `hcd init` on a host of that fleet, and here the command that it prints")
	case missing && hasFleet && !before.OnLoopback():
		return fmt.Errorf("%s is missing: copy it from another host of the fleet, or give the key with --key", s.KeyFile)
	case missing:
		s.Key = []byte(rand.Text() + rand.Text())
		s.WroteKey = true
	case err != nil:
		return err
	default:
		s.Key = old
	}
	// A first host that was wiped must rejoin its fleet, not found a rival.
	firstTime := s.Created || before.OnLoopback() || s.WroteKey && offered == ""
	asked, _ := flags.GetBool("new-fleet")
	s.NewFleet = !hasFleet && len(s.Join) == 0 && !s.OnLoopback() && (firstTime || asked)
	return nil
}
