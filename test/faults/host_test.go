//go:build linux

package faults

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/protocol/client"
	"hcd/internal/testkit"
)

// host is a machine with a network, a small disk and one agent.
type host struct {
	namespace
	fleet         *fleet
	name, address string
	disk, log     string
	web           *http.Client

	agent  *exec.Cmd
	exited chan struct{}
	// upSince is nil from just before the agent is stopped or frozen until it answers again.
	upSince atomic.Pointer[time.Time]
}

var defaults = config.Default()

func (f *fleet) newHost(name string) *host {
	h := &host{namespace: f.lan.plug(name), fleet: f, name: name, disk: newDisk(f.t)}
	h.log = filepath.Join(cmp.Or(*logs, f.t.TempDir()), strings.ReplaceAll(f.t.Name(), "/", "-")+"-"+name+".log")
	h.address = f.lan.lease(h.namespace)
	h.web = &http.Client{Transport: &http.Transport{DialContext: h.dial}, Timeout: 10 * time.Second}
	f.t.Cleanup(func() { stop(syscall.SIGKILL, h) })
	return h
}

func (h *host) String() string { return h.name }

func (h *host) dataDir() string { return filepath.Join(h.disk, "data") }

// command gives hcd only what tells this host from the others: the rest is as shipped.
func (h *host) command(name string, flags ...string) *exec.Cmd {
	return exec.Command(h.fleet.program, append([]string{name, "--name", h.name, "--data-dir", h.dataDir()}, flags...)...)
}

func (h *host) launch() {
	flags := []string{"--gossip", h.address + ":7462", "--raft", h.address + ":7463", "--key-file", h.fleet.keyFile}
	for _, peer := range h.fleet.besides(h) {
		flags = append(flags, "--join", peer.address+":7462")
	}
	log, err := os.OpenFile(h.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(h.t, err)
	defer log.Close()
	agent, exited := h.command("agent", flags...), make(chan struct{})
	agent.Stdout, agent.Stderr = log, log
	must(h.t, h.inside(agent.Start))
	h.agent, h.exited = agent, exited
	go func() {
		defer close(exited)
		if err := agent.Wait(); h.upSince.Load() != nil {
			h.fleet.find(checkRunning, "%s ended by itself: %v", h, err)
		}
	}()
}

// start runs the hosts' agents, and waits until they answer.
func start(hosts ...*host) {
	for _, h := range hosts {
		h.launch()
	}
	for _, h := range hosts {
		h.awaitAnswer()
	}
}

func (h *host) awaitAnswer() {
	testkit.Eventually(h.t, h.name+" answers", func() bool {
		select {
		case <-h.exited:
			h.t.Fatalf("%s did not start", h)
		default:
		}
		_, err := h.call(`["ping"]`)
		return err == nil
	})
	h.upSince.Store(new(time.Now()))
}

func (h *host) signal(signal syscall.Signal) {
	h.upSince.Store(nil)
	if h.agent != nil {
		_ = h.agent.Process.Signal(signal) // it may have ended
	}
}

// wait waits for an agent that was told to end.
func (h *host) wait() {
	if h.agent == nil {
		return
	}
	select {
	case <-h.exited:
	case <-time.After(healWithin):
		h.fleet.find(checkRunning, "%s does not end", h)
		h.signal(syscall.SIGQUIT) // for its stacks
		<-h.exited
	}
}

// upThrough reports whether the agent has been left alone from then until now.
func (h *host) upThrough(then time.Time) bool {
	since := h.upSince.Load()
	return since != nil && since.Before(then)
}

func (h *host) dialBridge() (net.Conn, error) { return h.dial(h.t.Context(), "tcp", defaults.Bridge) }

func (h *host) call(request string) (string, error) {
	conn, err := h.dialBridge()
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return client.New(conn, answerWithin).Call(request)
}

// ask reads a route of the API or, with a write, posts to it.
func ask[T any](h *host, route string, write *api.Write) (answer T, err error) {
	var response *http.Response
	if url := "http://" + defaults.HTTP + "/v1/" + route; write == nil {
		response, err = h.web.Get(url)
	} else {
		body, _ := json.Marshal(write)
		response, err = h.web.Post(url, "application/json", bytes.NewReader(body))
	}
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return answer, errors.Join(err, fmt.Errorf("%s: %s", h, bytes.TrimSpace(body)))
	}
	return answer, json.Unmarshal(body, &answer)
}

func (h *host) status() (api.Status, error) { return ask[api.Status](h, "status", nil) }

// lastWords returns the end of the agent's log, or of a crash its beginning.
func (h *host) lastWords() string {
	const most = 60
	data, _ := os.ReadFile(h.log)
	lines := strings.SplitAfter(string(data), "\n")
	from := max(0, len(lines)-most)
	for i, text := range lines {
		if strings.HasPrefix(text, "panic:") || strings.HasPrefix(text, "fatal error:") || strings.Contains(text, "DATA RACE") {
			from = i
			break
		}
	}
	return strings.Join(lines[from:min(len(lines), from+most)], "")
}
