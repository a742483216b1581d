//go:build linux

package faults

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// namespace is a network namespace, which lasts while its file is open.
type namespace struct {
	t    *testing.T
	file *os.File
}

// onSpareThread runs do on a thread that ends with it, so do may change the thread's namespace.
func onSpareThread(do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- do()
	}()
	return <-done
}

func newNamespace(t *testing.T) namespace {
	ns := namespace{t: t}
	must(t, onSpareThread(func() (err error) {
		if err = unix.Unshare(unix.CLONE_NEWNET); err == nil {
			ns.file, err = os.Open("/proc/thread-self/ns/net")
		}
		return err
	}))
	t.Cleanup(func() { ns.file.Close() })
	return ns
}

// inside runs do so that its sockets and processes belong to the namespace.
func (ns namespace) inside(do func() error) error {
	return onSpareThread(func() error {
		if err := unix.Setns(int(ns.file.Fd()), unix.CLONE_NEWNET); err != nil {
			return err
		}
		return do()
	})
}

func (ns namespace) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = ns.inside(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

func (ns namespace) run(cmd *exec.Cmd) {
	ns.t.Helper()
	must(ns.t, ns.inside(func() error {
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w: %s", cmd.Args, err, output)
		}
		return nil
	}))
}

func script(lines []string, program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	return cmd
}

func (ns namespace) ip(commands ...string) { ns.run(script(commands, "ip", "-batch", "-")) }

// drop replaces the firewall with one that drops the incoming packets which fit any of the matches.
func (ns namespace) drop(matches ...string) {
	rules := []string{"flush ruleset", "table ip faults { chain input { type filter hook input priority 0;"}
	for _, match := range matches {
		rules = append(rules, "iifname eth0 "+match+" drop")
	}
	ns.run(script(append(rules, "}", "}"), "nft", "-f", "-"))
}

// lan is a switch, and the addresses that it has given out.
type lan struct {
	namespace
	leases int
}

func newLAN(t *testing.T) *lan {
	l := &lan{namespace: newNamespace(t)}
	l.ip("link add name switch type bridge", "link set dev switch up")
	return l
}

// plug returns a new namespace whose eth0 leads to the switch.
func (l *lan) plug(port string) namespace {
	ns := newNamespace(l.t)
	cable := exec.Command("ip", "link", "add", "name", port, "type", "veth", "peer", "name", "eth0", "netns", "/proc/self/fd/3")
	cable.ExtraFiles = []*os.File{ns.file}
	l.run(cable)
	l.ip("link set dev " + port + " master switch up")
	ns.ip("link set dev lo up", "link set dev eth0 up")
	return ns
}

// lease gives a namespace an address that no other has had, in place of its last.
func (l *lan) lease(ns namespace) string {
	l.leases++
	address := fmt.Sprintf("10.77.%d.%d", l.leases/250, 1+l.leases%250)
	ns.ip("address flush dev eth0", "address add "+address+"/16 dev eth0")
	return address
}
