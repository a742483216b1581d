package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/freeport"
	"hcd/internal/health/notify"
	"hcd/internal/sim/program"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

var hcNames = []string{"HC-1", "HC-2", "HC-3"}

// box is an agent, a supervisor with its games, and a webhook. All are on loopback, and keep their files in dir.
type box struct {
	dir    string
	agent  *agent.Agent
	games  *program.Director
	alerts chan notify.Alert

	webhook     http.Server
	supervision supervisor.Config
	// stopSupervisor is nil unless it runs.
	stopSupervisor func()
}

// start may leave some parts running if it fails, so call stop in any case.
func (b *box) start(c Config) error {
	settings, err := b.settings()
	if err != nil {
		return err
	}
	settings.Alerts.Webhook, err = b.serveWebhook()
	if err != nil {
		return err
	}
	b.agent, err = agent.Start(settings, agent.Options{})
	if err != nil {
		return err
	}
	if err := b.directGames(c); err != nil {
		return err
	}
	return b.supervise()
}

// settings are the shipped ones, but for their addresses and their patience.
func (b *box) settings() (config.Config, error) {
	settings := config.Default()
	settings.Name = "demo"
	settings.DataDir = filepath.Join(b.dir, "data")
	settings.Delegation.SuspectAfter = time.Second
	settings.Delegation.SilentAfter = 3 * time.Second
	settings.Alerts.Grace = time.Second
	addresses, err := freeport.Addresses(4)
	if err != nil {
		return settings, err
	}
	for i, address := range []*string{&settings.Bridge, &settings.HTTP, &settings.Gossip, &settings.Raft} {
		*address = addresses[i]
	}
	return settings, nil
}

func (b *box) serveWebhook() (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	b.alerts = make(chan notify.Alert)
	b.webhook.ReadHeaderTimeout = patience
	b.webhook.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert notify.Alert
		if json.NewDecoder(r.Body).Decode(&alert) != nil {
			return
		}
		select {
		case b.alerts <- alert:
		case <-r.Context().Done():
		}
	})
	go func() { _ = b.webhook.Serve(listener) }()
	return "http://" + listener.Addr().String(), nil
}

// directGames says how the games behave, and how the supervisor starts them.
func (b *box) directGames(c Config) error {
	path, err := ownName(c.Game[0], b.dir)
	if err != nil {
		return err
	}
	port, err := gamePort()
	if err != nil {
		return err
	}
	b.games, err = program.NewDirector(path, port, b.agent.Bridge)
	if err != nil {
		return err
	}
	b.games.Plan(program.Server, func(o *program.Orders) {
		o.Load = time.Second
		o.People = 24
		o.Lifelike = true
		o.Seed = c.Seed
	})
	entry := func(name string) supervisor.Entry {
		return supervisor.Entry{Start: slices.Insert(b.games.Command(name), 1, c.Game[1:]...), Dir: b.dir}
	}
	b.supervision = supervisor.DefaultConfig()
	b.supervision.KillAfter = 3 * time.Second
	b.supervision.Stagger = 0
	b.supervision.StableAfter = 0
	b.supervision.Server = supervisor.NewServer(entry(program.Server))
	b.supervision.Server.HCsAfter = 500 * time.Millisecond
	for _, name := range hcNames {
		b.supervision.HCs = append(b.supervision.HCs, supervisor.HC{Name: name, Entry: entry(name)})
	}
	return nil
}

// ownName gives the program a name that no other process has, so that the supervisor can match no other.
func ownName(program, dir string) (string, error) {
	path := filepath.Join(dir, "demo-game-"+strings.ToLower(rand.Text()[:8])+".exe")
	if runtime.GOOS != "windows" {
		return path, os.Symlink(program, path)
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o700)
}

// gamePort returns a free port whose next one, for the Steam query, is free too.
func gamePort() (int, error) {
	const tries = 20
	addresses, err := freeport.Addresses(tries)
	if err != nil {
		return 0, err
	}
	for _, address := range addresses {
		port := int(netip.MustParseAddrPort(address).Port())
		if slices.Contains(addresses, fmt.Sprint("127.0.0.1:", port+1)) {
			return port, nil
		}
	}
	return 0, fmt.Errorf("no two ports in a row are free from %s on", addresses[0])
}

func (b *box) supervise() error {
	store, err := host.Open(filepath.Join(b.dir, "supervisor"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		_ = host.Run(ctx, b.supervision, store, api.Client{Address: b.agent.HTTP}.Supervise, slog.New(slog.DiscardHandler))
	})
	b.stopSupervisor = func() {
		cancel()
		running.Wait()
		store.Close()
	}
	return nil
}

func (b *box) stop() error {
	if b.stopSupervisor != nil {
		b.stopSupervisor()
	}
	if b.games != nil {
		b.games.Close()
		b.awaitEndOfGames()
	}
	_ = b.webhook.Close()
	if b.agent == nil {
		return nil
	}
	return b.agent.Close()
}

// awaitEndOfGames is needed since Windows cannot remove a program that still runs.
func (b *box) awaitEndOfGames() {
	for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
		if left, _ := host.Find(b.supervision.Targets()); len(left) == 0 {
			return
		}
	}
}
