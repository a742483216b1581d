// Package bundle gathers the zip of `hcd bundle`: what a bug report needs, with no secret in it.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/pflag"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/doctor"
	"hcd/internal/redact"
	"hcd/internal/render"
	"hcd/internal/supervisor/host"
	"hcd/internal/version"
	"hcd/internal/wholefile"
)

// Save writes a bundle to a new file. flags are those that say where the settings are.
func Save(ctx context.Context, path string, flags *pflag.FlagSet) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return fmt.Errorf("%s is there already, so it is left alone: give another name", path)
	}
	settings, fault := config.Load(flags, config.ForReview)
	client, unreadable := config.Load(flags, config.ForCommand)
	if len(client.Source.Warnings) > 0 {
		unreadable = fault
	}
	b := newBundle(append(settings.Secrets(), client.Secrets()...))
	if fault != nil {
		b.leaveOut("settings.json", errSettings)
		b.leaveOut("doctor.txt", errSettings)
	} else {
		b.addSettings(ctx, settings)
	}
	if unreadable != nil {
		b.leaveOut("all that the agent knows", errSettings)
	} else {
		b.addAnswers(ctx, api.ClientOf(client))
	}
	b.addLogs(client)
	content, err := b.finish()
	if err != nil {
		return err
	}
	return wholefile.Write(path, content, 0o666)
}

// errSettings stands in for the fault itself, which may quote a secret that could not be read, and so cannot be hidden.
var errSettings = errors.New("the settings have a fault, which `hcd config check` shows")

// bundle takes what it can get. What it cannot is listed in about, since that is when one is needed.
type bundle struct {
	secrets        []string
	content, about bytes.Buffer
	archive        *zip.Writer
}

func newBundle(secrets []string) *bundle {
	b := &bundle{secrets: secrets}
	b.archive = zip.NewWriter(&b.content)
	fmt.Fprintf(&b.about, "hcd %s on %s/%s, at %s\n", version.String(), runtime.GOOS, runtime.GOARCH, time.Now().Format(time.RFC3339))
	return b
}

func (b *bundle) leaveOut(what string, why error) {
	fmt.Fprintf(&b.about, "%s is left out: %v\n", what, why)
}

// add adds a file, or else the reason why its text could not be had.
func (b *bundle) add(name string, text []byte, err error) {
	var entry io.Writer
	if err == nil {
		entry, err = b.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	}
	if err != nil {
		b.leaveOut(name, err)
		return
	}
	_, _ = io.WriteString(entry, redact.Shared(string(text), b.secrets...)) // to memory
}

func (b *bundle) finish() ([]byte, error) {
	b.add("about.txt", b.about.Bytes(), nil)
	err := b.archive.Close()
	return b.content.Bytes(), err
}

func (b *bundle) addSettings(ctx context.Context, settings config.Config) {
	values, err := json.Marshal(settings.SharedValues())
	b.add("settings.json", values, err)
	var findings bytes.Buffer
	render.Doctor(&findings, doctor.Examine(ctx, doctor.Target{Settings: settings}))
	b.add("doctor.txt", findings.Bytes(), nil)
}

// routes are the agent's answers that go into a bundle as they are.
var routes = []struct{ file, path string }{
	{"units.json", "/v1/units"},
	{"events.json", "/v1/events?limit=2000"},
	{"history.json", "/v1/history"},
	{"matches.json", "/v1/matches"},
	{"week.json", "/v1/week"},
	{"report.json", "/v1/report"},
	{"metrics.txt", "/metrics"},
}

func (b *bundle) addAnswers(ctx context.Context, agent api.Client) {
	status, err := statusWithoutPlayers(ctx, agent)
	b.add("status.json", status, err)
	watchdog, err := watchdogWithoutPlayers(ctx, agent)
	b.add("watchdog.json", watchdog, err)
	for _, route := range routes {
		var answer bytes.Buffer
		err := agent.Download(ctx, route.path, &answer)
		b.add(route.file, answer.Bytes(), err)
	}
}

func statusWithoutPlayers(ctx context.Context, agent api.Client) ([]byte, error) {
	status, err := agent.Status(ctx)
	if err != nil {
		return nil, err
	}
	if server := status.SupervisedServer; server != nil && server.Query != nil {
		server.Query.Names = nil
	}
	return json.Marshal(status)
}

func watchdogWithoutPlayers(ctx context.Context, agent api.Client) ([]byte, error) {
	var watchdog api.Watchdog
	if err := agent.Get(ctx, "/v1/watchdog", &watchdog); err != nil {
		return nil, err
	}
	for i := range watchdog.Sessions {
		watchdog.Sessions[i].Player = ""
	}
	return json.Marshal(watchdog)
}

func (b *bundle) addLogs(settings config.Config) {
	add := func(name, path string) {
		text, err := readEnd(path)
		b.add(name, text, err)
	}
	log := cmp.Or(settings.Log.File, settings.Source.Places.Log)
	add("hcd.log", log)
	add("crash.log", filepath.Join(filepath.Dir(log), "crash.log"))
	add("supervisor.log", host.LogFile(cmp.Or(settings.Supervisor.StateDir, config.SupervisorDir(settings.Source.Instance))))
}

// readEnd returns the last megabyte of a file, from the start of a line.
func readEnd(path string) ([]byte, error) {
	const most = 1 << 20
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file")
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	_, short := file.Seek(-most, io.SeekEnd)
	text, err := io.ReadAll(io.LimitReader(file, most))
	if short == nil {
		_, text, _ = bytes.Cut(text, []byte("\n")) // half a secret would not be recognised
	}
	return text, err
}
