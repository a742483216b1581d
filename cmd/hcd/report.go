package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/game"
	"hcd/internal/render"
	"hcd/internal/report"
	"hcd/internal/report/rpt"
	"hcd/internal/supervisor/host"
	"hcd/internal/when"
	"hcd/internal/wholefile"
)

func reportCommand() *cobra.Command {
	var htmlFile string
	cmd := talksToAgent(&cobra.Command{
		Use:   "report [MATCH | last | TIME | FILE or FOLDER ...]",
		Short: "Explain a match or a server's logs: what went wrong and when, and then the figures",
		Long: "Explain a match: what went wrong and when, and then its figures. Name it by an id from `hcd matches`,\n" +
			"or by a time at which it ran. By default it is the last, after a summary of the week.\n" +
			"A FILE is an RPT or console log of any Arma 2 OA or Arma 3 server, and a FOLDER holds such logs.\n" +
			"They need no agent, and give every run with its crash and script errors, and every match.\n" +
			"With no agent and no FILE, hcd reads the log of the server that runs on this host.",
		Example: "  hcd report\n  hcd report \"yesterday 21:00\"\n  hcd report arma2oaserver.RPT --html report.html\n  hcd report C:\\Arma\\profiles",
		Args:    cobra.ArbitraryArgs,
	}, func(s session, args []string) error {
		if err := s.explain(args, htmlFile); err != nil {
			return err
		}
		if htmlFile != "" && !wantsJSON(s.cmd) {
			fmt.Fprintf(s.cmd.OutOrStdout(), "\nThe report with its charts is in %s.\n", htmlFile)
		}
		return nil
	})
	cmd.Flags().StringVar(&htmlFile, "html", "", "also write the report, with charts, to this `file`")
	return cmd
}

// explain writes the HTML before it prints, so that a closed pipe cannot lose it.
func (s session) explain(args []string, htmlFile string) error {
	if slices.ContainsFunc(args, isLog) {
		return s.explainLogs(args, htmlFile)
	}
	if len(args) > 1 {
		return fmt.Errorf("there is no file %q. If this is a time, put it in quotes: %q", args[0], strings.Join(args, " "))
	}
	what := strings.Join(args, "")
	answer, err := s.Explain(s.cmd.Context(), what, htmlFile != "")
	switch {
	case err == nil:
	case api.Refused(err), what == "last":
		return err
	case len(args) > 0:
		return fmt.Errorf("there is no file %q, and %w", what, err)
	default:
		return s.explainRunningServer(err, htmlFile)
	}
	if htmlFile != "" {
		if err := wholefile.WriteHTML(htmlFile, answer.HTML); err != nil {
			return err
		}
	}
	return output(s.cmd, answer.Reports, func(w io.Writer, _ report.Reports) { render.Explanation(w, answer) })
}

// isLog reports whether an argument is meant as a file or a folder, even as one that is not there.
func isLog(what string) bool {
	_, err := when.Start(what, time.Now())
	isTime := err == nil
	hasLogName := slices.Contains([]string{".rpt", ".log", ".txt", ".gz"}, strings.ToLower(filepath.Ext(what)))
	if !isTime && (hasLogName || strings.ContainsAny(what, `/\`)) {
		return true
	}
	_, err = os.Stat(what)
	return err == nil && what != "last"
}

func (s session) explainRunningServer(noAgent error, htmlFile string) error {
	logs, err := host.RunningLogs()
	if err != nil {
		return fmt.Errorf("%w\nWithout an agent, give a log with `hcd report FILE`: %w", noAgent, err)
	}
	s.cmd.PrintErrf("No agent answers, so this is from the running server's log in %s.\n\n", filepath.Dir(logs[0]))
	return s.explainLogs(logs, htmlFile)
}

func (s session) explainLogs(paths []string, htmlFile string) error {
	collectGarbageBySize()
	logs, err := render.NewLogs(wantsJSON(s.cmd), htmlFile != "")
	if err != nil {
		return err
	}
	defer logs.Close()
	limits := rpt.Limits{
		ServerFPS:  s.settings.Alerts.ServerSlowBelowFPS,
		HCFPS:      s.settings.Delegation.SlowBelowFPS,
		SideGroups: s.settings.Alerts.GroupCapIn(game.Arma2OA), // only WASP Warfare logs its groups
	}
	if err := rpt.NewReader(limits, logs).ReadFiles(s.cmd.Context(), paths); err != nil {
		return err
	}
	if htmlFile != "" {
		page, err := logs.HTML()
		if err != nil {
			return err
		}
		if err := wholefile.WriteHTML(htmlFile, page); err != nil {
			return err
		}
	}
	return logs.Write(s.cmd.OutOrStdout())
}

// collectGarbageBySize suits reading logs, often beside a running server. Go's default collects too often
// while matches are short, and lets a long one take twice its room. It holds for the whole process, so no package sets it.
func collectGarbageBySize() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(28 << 20)
}
