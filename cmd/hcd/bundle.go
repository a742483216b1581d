package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/doctor"
	"hcd/internal/redact"
	"hcd/internal/render"
	"hcd/internal/supervisor/host"
	"hcd/internal/version"
)

func bundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bundle FILE",
		Short: "Gather a zip for a bug report, with no token, key or webhook address in it",
		Long: "Gather a zip for a bug report: the settings, the doctor's findings, the end of the logs and, if the agent\n" +
			"runs, its status, events and last match. Tokens, keys, passwords and web addresses are taken out.\n" +
			"The names of HCs, nodes and folders, and the nodes' IP addresses, stay in it.",
		Args: takes(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if info, err := os.Stat(args[0]); err == nil && info.Size() > 0 {
				return fmt.Errorf("%s is there already, so it is left alone: give another name", args[0])
			}
			content, err := gatherBundle(cmd)
			if err == nil {
				err = os.WriteFile(args[0], content, 0o666)
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "The bundle is in %s. All its files are text, so you can read what you send.\n", args[0])
			}
			return err
		},
	}
	config.AddFlags(cmd.Flags())
	return cmd
}

// bundleRoutes are the agent's answers that go into a bundle.
var bundleRoutes = []struct{ file, path string }{
	{"status.json", "/v1/status"},
	{"watchdog.json", "/v1/watchdog"},
	{"units.json", "/v1/units"},
	{"events.json", "/v1/events?limit=2000"},
	{"history.json", "/v1/history"},
	{"matches.json", "/v1/matches"},
	{"report.json", "/v1/report"},
	{"metrics.txt", "/metrics"},
}

// gatherBundle takes what it can get. What it cannot is listed in the bundle, since that is when one is needed.
func gatherBundle(cmd *cobra.Command) ([]byte, error) {
	var content, about bytes.Buffer
	fmt.Fprintf(&about, "hcd %s on %s/%s, at %s\n", version.String(), runtime.GOOS, runtime.GOARCH, time.Now().Format(time.RFC3339))
	settings, fault := config.Load(cmd.Flags(), config.ForReview)
	client, unreadable := config.Load(cmd.Flags(), config.ForCommand)
	if len(client.Source.Warnings) > 0 {
		unreadable = fault
	}
	secrets := append(settings.Secrets(), client.Secrets()...)
	archive := zip.NewWriter(&content)
	add := func(file string, write func(io.Writer) error) {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			fmt.Fprintf(&about, "%s is left out: %v\n", file, err)
		} else if entry, err := archive.CreateHeader(&zip.FileHeader{Name: file, Method: zip.Deflate, Modified: time.Now()}); err == nil {
			_, _ = io.WriteString(entry, redact.Shared(text.String(), secrets...)) // to memory
		}
	}
	// A fault in the settings may quote a secret that could not be read, and so cannot be hidden.
	errSettings := errors.New("the settings have a fault, which `hcd config check` shows")
	add("settings.json", func(w io.Writer) error {
		if fault != nil {
			return errSettings
		}
		return json.NewEncoder(w).Encode(settings.SharedValues())
	})
	add("doctor.txt", func(w io.Writer) error {
		if fault != nil {
			return errSettings
		}
		render.Doctor(w, doctor.Examine(cmd.Context(), doctor.Target{Settings: settings}))
		return nil
	})
	agent := api.Client{Address: client.HTTP, Token: client.Token}
	for _, route := range bundleRoutes {
		add(route.file, func(w io.Writer) error {
			if unreadable != nil {
				return errSettings
			}
			return agent.Download(cmd.Context(), route.path, w)
		})
	}
	log := cmp.Or(client.Log.File, client.Source.Places.Log)
	add("hcd.log", func(w io.Writer) error { return copyEnd(w, log) })
	add("crash.log", func(w io.Writer) error { return copyEnd(w, filepath.Join(filepath.Dir(log), "crash.log")) })
	add("supervisor.log", func(w io.Writer) error {
		return copyEnd(w, host.LogFile(cmp.Or(client.Supervisor.StateDir, config.SupervisorDir(client.Source.Instance))))
	})
	add("about.txt", func(w io.Writer) error { _, err := about.WriteTo(w); return err })
	err := archive.Close()
	return content.Bytes(), err
}

// copyEnd copies the last megabyte of a file, from the start of a line.
func copyEnd(w io.Writer, path string) error {
	const most = 1 << 20
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no such file")
	} else if err != nil {
		return err
	}
	defer file.Close()
	_, short := file.Seek(-most, io.SeekEnd)
	text, err := io.ReadAll(io.LimitReader(file, most))
	if short == nil {
		_, text, _ = bytes.Cut(text, []byte("\n")) // half a secret would not be recognised
	}
	_, _ = w.Write(text)
	return err
}
