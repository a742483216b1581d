package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hcd/cluster"
	"hcd/internal/config"
	"hcd/internal/freeport"
	"hcd/internal/health/notify"
	"hcd/internal/protocol/client"
)

const (
	mebibyte = 1 << 20
	// Under these amounts of free space the disk is low, and then as good as full.
	lowSpace, noSpace = 500 * mebibyte, 50 * mebibyte
)

func (e *exam) settings() {
	source := e.Settings.Source
	switch {
	case errors.Is(e.Fault, fs.ErrPermission):
		e.problem("settings", e.Fault.Error(), "run `hcd doctor` as an administrator")
	case e.Fault != nil:
		for fault := range strings.Lines(e.Fault.Error()) {
			fault = strings.TrimSpace(fault)
			if strings.HasPrefix(fault, "key_file") {
				e.problem("key", fault, "set key_file to a copy of another node's key file; on the first host, `hcd init` makes one")
			} else {
				e.problem("settings", fault, "correct it; `hcd config check` shows each value and where it came from")
			}
		}
	case source.File == "":
		e.ok("settings", "no configuration file; the defaults apply")
	default:
		e.ok("settings", source.File+" is valid")
	}
	for _, warning := range source.Warnings {
		if text, fix, found := strings.Cut(warning, e.Settings.KeyFile+": "); found && e.Settings.KeyFile != "" {
			e.warn("key", text+e.Settings.KeyFile, fix)
		} else if text, fix, found := strings.Cut(warning, source.File+": "); found && source.File != "" {
			e.warn("settings", text+source.File, fix)
		} else {
			e.warn("settings", warning, "`hcd config check`, run as an administrator, shows what the agent will use")
		}
	}
	if command := e.Settings.Alerts.Command; len(command) > 0 {
		if _, err := exec.LookPath(command[0]); err != nil {
			e.problem("alerts", "the command cannot be run: "+err.Error(), "make alerts.command a list: the program's full path, then each argument")
		}
	}
}

// key never shows the key, nor anything made from it.
func (e *exam) key(nodes []cluster.Member) {
	beyond := func(node cluster.Member) bool { return node.Address != "" && !config.IsLoopback(node.Address) }
	switch {
	case len(e.Settings.Key) > 0:
		e.ok("key", e.Settings.KeyFile+" holds a key")
	case e.Settings.KeyFile != "" || e.Fault != nil:
		// settings has said what is wrong.
	case slices.ContainsFunc(nodes, beyond):
		e.ok("key", "the agent has a key, from settings other than these")
	default:
		e.ok("key", "none is needed on loopback")
	}
}

func (e *exam) logFile() string {
	path := cmp.Or(e.Settings.Log.File, e.Settings.Source.Places.Log)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

func (e *exam) bridge(address string) {
	conn, err := net.DialTimeout("tcp", address, patience)
	if err == nil {
		defer conn.Close()
		var reply string
		reply, err = client.New(conn, patience).Call(`["ping"]`)
		if err == nil && !strings.HasPrefix(reply, `["ok"`) {
			err = fmt.Errorf("it answered %.200s", reply)
		}
	}
	if err != nil {
		e.problem("ports", fmt.Sprintf("games cannot call the bridge at %s: %v", address, err),
			"let hcd through any security software that filters loopback, and restart the agent")
		return
	}
	e.ok("ports", "the bridge answers at "+address)
}

// ports tries what a starting agent would.
func (e *exam) ports() {
	type port struct{ key, address string }
	ports := []port{{"bridge", e.Settings.Bridge}, {"http", e.Settings.HTTP}, {"gossip", e.Settings.Gossip}, {"raft", e.Settings.Raft}}
	if e.Settings.Role == config.RoleClient {
		ports = ports[:2]
	}
	for _, p := range ports {
		if _, err := netip.ParseAddrPort(p.address); err != nil {
			continue // settings has said so
		}
		switch err := freeport.Try(p.address, p.key == "gossip"); {
		case err == nil:
			e.ok("ports", fmt.Sprintf("%s %s is free", p.key, p.address))
		case !onThisHost(p.address):
			e.problem("ports", fmt.Sprintf("%s %s is not an address of this host", p.key, p.address),
				"set "+p.key+" to the address that this host has now, or to 0.0.0.0 with the same port")
		default:
			e.problem("ports", fmt.Sprintf("%s %s is taken: %v", p.key, p.address, errors.Unwrap(err)),
				"stop the program that has it ("+whoListens+" names it; it may be an hcd that hangs), or give "+p.key+" another port")
		}
	}
}

func onThisHost(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip := net.ParseIP(host)
	if ip.IsLoopback() || ip.IsUnspecified() || strings.EqualFold(host, "localhost") {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip)
	})
}

// existing returns the path or, if it is yet to be made, what it would be made in.
func existing(path string) string {
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return path
}

func (e *exam) writable(dir string) {
	probe, err := os.CreateTemp(existing(dir), "doctor-")
	if err == nil {
		probe.Close()
		os.Remove(probe.Name())
		return
	}
	text := fmt.Sprintf("cannot write to the data directory %s: %v", dir, errors.Unwrap(err))
	if errors.Is(err, fs.ErrPermission) && !config.Privileged() {
		e.warn("disk", text, "none if a service owns it; to run `hcd agent` yourself, set data_dir to a folder of yours")
	} else {
		e.problem("disk", text, "set data_dir to a folder that can be written")
	}
}

func (e *exam) space(dir string) {
	free, err := freeSpace(existing(dir))
	if err != nil {
		e.warn("disk", fmt.Sprintf("cannot tell the free space for %s: %v", dir, err), "run `hcd doctor` as an administrator")
		return
	}
	e.Findings = append(e.Findings, judgeSpace(dir, free))
}

func judgeSpace(dir string, free uint64) Finding {
	finding := Finding{"disk", OK, fmt.Sprintf("%d MiB are free for %s", free/mebibyte, dir), ""}
	if free < lowSpace {
		finding.Level = Warning
		finding.Fix = "free some space (old .rpt logs are often large): on a full disk picks go on, but nothing is stored"
	}
	if free < noSpace {
		finding.Level = Problem
	}
	return finding
}

func (e *exam) testAlert() {
	routes := notify.Routes(e.Settings.Alerts)
	if len(routes) == 0 {
		e.problem("alerts", "there is nowhere to send a test alert", "set alerts.webhook or alerts.command")
	}
	test := notify.TestAlert(e.Settings.Name, "this is a test from hcd doctor")
	for _, route := range routes {
		if err := route.Send(e.ctx, test); err != nil {
			e.problem("alerts", err.Error(), "correct alerts."+route.Name+", then run `hcd config reload`")
		} else {
			e.ok("alerts", "the "+route.Name+" took a test alert")
		}
	}
}
