package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/history"
	"hcd/internal/render"
	"hcd/internal/report"
	"hcd/internal/report/rpt"
	"hcd/internal/when"
)

func reportCommand() *cobra.Command {
	var htmlFile string
	cmd := talksToAgent(&cobra.Command{
		Use:   "report [MATCH | last | TIME | FILE]",
		Short: "Explain a match: what went wrong and when, and then its figures",
		Long: "Explain a match: what went wrong and when, and then its figures. Name it by an id from `hcd matches`,\n" +
			"or by a time at which it ran. By default it is the last.\n" +
			"A FILE is a game server's RPT log. That needs no agent, and gives every match in it.",
		Example: "  hcd report\n  hcd report \"yesterday 21:00\"\n  hcd report arma2oaserver.RPT --html report.html",
		Args:    takes(cobra.MaximumNArgs(1)),
	}, func(s session, args []string) error {
		what := append(args, "last")[0]
		if info, err := os.Stat(htmlFile); err == nil && info.Size() > 0 && !isHTML(htmlFile) {
			return fmt.Errorf("--html would overwrite %s: give a new file, or one that ends in .html", htmlFile)
		}
		explain := s.explainMatch
		if isLog(what) {
			explain = s.explainLog
		}
		asJSON, _ := s.cmd.Flags().GetBool("json")
		reports := render.NewReports(s.cmd.OutOrStdout(), asJSON)
		page, err := explain(what, reports, htmlFile != "")
		if err = errors.Join(err, reports.End()); err != nil || htmlFile == "" {
			return err
		}
		if err := os.WriteFile(htmlFile, page, 0o666); err != nil || asJSON {
			return err
		}
		fmt.Fprintf(s.cmd.OutOrStdout(), "\nThe report with its charts is in %s.\n", htmlFile)
		return nil
	})
	cmd.Flags().StringVar(&htmlFile, "html", "", "also write the report, with charts, to this `file`")
	return cmd
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isHTML(path string) bool { return hasExtension(path, ".html", ".htm") }

// isLog reports whether an argument is meant as a file, even as one that is not there.
func isLog(what string) bool {
	if _, err := when.Start(what, time.Now()); err != nil && (hasExtension(what, ".rpt", ".log", ".txt") || strings.ContainsAny(what, `/\`)) {
		return true
	}
	info, err := os.Stat(what)
	return err == nil && !info.IsDir() && what != "last"
}

func (s session) explainMatch(what string, reports *render.Reports, withHTML bool) (page []byte, err error) {
	query := url.Values{"match": {what}}
	if at, err := when.Start(what, time.Now()); err == nil {
		query.Set("at", strconv.FormatInt(at.Unix(), 10))
	}
	var answer report.Reports
	if err = s.Download(s.cmd.Context(), "/v1/report?"+query.Encode(), &answer); err != nil && what != "last" && !api.Refused(err) {
		return nil, fmt.Errorf("there is no file %q, and %w", what, err)
	}
	var html bytes.Buffer
	for _, explained := range answer.Matches {
		if reports.Add(explained); withHTML {
			_, offset := explained.Started.Local().Zone()
			query.Set("match", explained.ID)
			query.Set("offset", strconv.Itoa(offset/60))
			err = s.Download(s.cmd.Context(), "/v1/report.html?standalone=true&"+query.Encode(), &html)
		}
	}
	return html.Bytes(), err
}

func (s session) explainLog(path string, reports *render.Reports, withHTML bool) (page []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer context.AfterFunc(s.cmd.Context(), func() { file.Close() })() // Ctrl-C ends a long read
	limits := rpt.Limits{
		ServerFPS: s.settings.Alerts.ServerSlowBelowFPS, HCFPS: s.settings.Delegation.SlowBelowFPS, SideGroups: s.settings.Alerts.GroupCapAt,
	}
	document := report.HTML{Zone: time.Local}
	err = rpt.Read(file, limits, func(recording history.Recording) {
		explained := report.New(recording)
		if reports.Add(explained); withHTML {
			document.Add(recording, explained)
		}
	})
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	var html bytes.Buffer
	if err == nil && withHTML {
		err = document.Write(&html)
	}
	return html.Bytes(), err
}
