package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/sim"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// victim is the simulated HC that has a real process.
const victim = 1

// PlayHC is that process. It lives as long as its connection to the demo, which plays its part of the match.
func PlayHC(address string) error {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
	return err
}

// superviseVictim starts the process as an operator would have, and then a supervisor, which finds it.
// Both run until stop is called.
func (d *demo) superviseVictim(dir string) (stop func(), err error) {
	program, err := ownName(d.HC[0], dir)
	if err != nil {
		return nil, err
	}
	lobby, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	config, name := supervisor.DefaultConfig(), sim.Name(victim)
	arguments := slices.Concat(d.HC[1:], []string{lobby.Addr().String(), "-name=" + name})
	config.HCs = []supervisor.HC{{Name: name, Entry: supervisor.Entry{Start: append([]string{program}, arguments...)}}}
	first := exec.Command(program, arguments...)
	if err := first.Start(); err != nil {
		return nil, errors.Join(err, lobby.Close())
	}
	store, err := host.Open(filepath.Join(dir, "supervisor"))
	if err != nil {
		return nil, errors.Join(err, lobby.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	node := d.nodes[0]
	var running sync.WaitGroup
	running.Go(func() { _ = first.Wait() })
	running.Go(func() { admit(ctx, lobby) })
	running.Go(func() { _ = host.Run(ctx, config, store, node.Supervise, slog.New(slog.DiscardHandler)) })
	return func() {
		cancel()
		lobby.Close()
		running.Wait()
		store.Close()
		// Windows cannot remove a program that still runs.
		for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
			if left, _ := host.Find(config.Targets()); len(left) == 0 {
				return
			}
		}
	}, nil
}

// ownName gives the program a name that no other process has, so that the supervisor can match no other.
func ownName(program, dir string) (string, error) {
	path := filepath.Join(dir, "demo-hc-"+strings.ToLower(rand.Text()[:8])+".exe")
	if runtime.GOOS != "windows" {
		return path, os.Symlink(program, path)
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o700)
}

// admit keeps the processes alive until ctx ends.
func admit(ctx context.Context, lobby net.Listener) {
	for {
		conn, err := lobby.Accept()
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { conn.Close() })
	}
}

// awaitProcess plays on until the supervisor shows a process other than old in that state, and returns its id.
func (d *demo) awaitProcess(state string, old int) (pid int, err error) {
	status, _, err := d.playUntil("the HC's process "+state, func(s api.Status) bool {
		return len(s.Supervised) == 1 && s.Supervised[0].State == state && s.Supervised[0].PID != 0 && s.Supervised[0].PID != old
	})
	if err != nil {
		return 0, err
	}
	return status.Supervised[0].PID, nil
}

func (d *demo) crashHC() error {
	d.title("An HC crashes")
	pid, err := d.awaitProcess(supervisor.Running, 0)
	if err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = errors.Join(process.Kill(), process.Release())
	}
	if err != nil {
		return fmt.Errorf("cannot kill the HC's process: %w", err)
	}
	hc, seen, killed := d.match.HCs()[victim], len(d.picks), time.Now()
	d.match.Set(victim, sim.Crashed)
	d.say("%s is a real process, %d. It is killed, with %d units. The game server still lists it, and now it is the lightest", hc.Name, pid, hc.Units)
	listed := func(status api.Status) (found delegation.HC) {
		if i := slices.IndexFunc(status.HCs, func(h delegation.HC) bool { return h.Owner == hc.Owner }); i >= 0 {
			found = status.HCs[i]
		}
		return found
	}
	status, took, err := d.playUntil("the crash", func(s api.Status) bool { return listed(s).State != delegation.StateLive })
	if err != nil {
		return err
	}
	d.say("%d ms later no node prefers it: %s, %s", took.Milliseconds(), listed(status).State, listed(status).Reason)
	next, err := d.awaitProcess(supervisor.Starting, pid)
	if err != nil {
		return err
	}
	d.say("%d ms after the kill the supervisor has started it again, as process %d. It loads the mission", time.Since(killed).Milliseconds(), next)
	if err := d.play(3 * time.Minute); err != nil {
		return err
	}
	groups, lost := placed(d.picks[seen:], hc.Owner)
	d.say("%d groups were placed since, %d of them on %s", groups, lost, hc.Name)
	d.match.Reconnect(victim)
	if _, err := d.awaitProcess(supervisor.Running, pid); err != nil {
		return err
	}
	d.say("%s reports from the mission: it is back, empty, and nobody had to get up", hc.Name)
	return d.showLoadAt(22 * time.Minute)
}

// placed counts the groups of some picks, and those of them that went to one owner.
func placed(picks []sim.Pick, owner int) (all, owned int) {
	for _, pick := range picks {
		for _, picked := range pick.Owners {
			if all++; picked == owner {
				owned++
			}
		}
	}
	return all, owned
}
