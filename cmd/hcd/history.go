package main

import (
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/render"
	"hcd/internal/when"
	"hcd/internal/wholefile"
)

func historyCommand() *cobra.Command {
	const rows = 60 // about what a person reads
	var asCSV bool
	var span stretch
	cmd := talksToAgent(&cobra.Command{
		Use:   "history",
		Short: "Show the fps, lag, units, players and picks of a stretch of time",
		Long: "Show the fps, lag, units, players and picks of a stretch of time: by default, the last hour.\n" +
			"The table has about 60 rows, each with the worst of its time. --csv and --json give every sample.",
		Example: "  hcd history --since 2h\n  hcd history --since \"yesterday 21:00\" --until 21:30\n  hcd history --since 2026-07-06 --csv > july.csv",
		Args:    takes(noLooseTime),
	}, func(s session, _ []string) error {
		query, err := span.query(time.Now())
		if err != nil {
			return err
		}
		words := render.HistoryCSV
		if !wantsJSON(s.cmd) && !asCSV {
			query.Set("points", strconv.Itoa(rows))
			words = render.History
		}
		return fetchLong(s, "/v1/history?"+query.Encode(), words)
	})
	span.addFlags(cmd)
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV, with a row for each game in each sample")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return cmd
}

func matchesCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:   "matches",
		Short: "List the matches that this node remembers, oldest first",
		Args:  takes(cobra.NoArgs),
	}, func(s session, _ []string) error {
		return fetchLong(s, "/v1/matches", render.Matches)
	})
}

func weekCommand() *cobra.Command {
	var htmlFile string
	var span stretch
	cmd := talksToAgent(&cobra.Command{
		Use:   "week",
		Short: "Sum up the last seven days: working time, crashes, new script errors and the worst minutes",
		Long: "Sum up the last seven days, or another stretch of time: for how long everything worked, the server's crashes\n" +
			"and restarts, new script errors, and the worst minutes. Each names its match, for `hcd report MATCH`.",
		Example: "  hcd week\n  hcd week --since 30d --html month.html",
		Args:    takes(noLooseTime),
	}, func(s session, _ []string) error {
		query, err := span.query(time.Now())
		if err != nil {
			return err
		}
		if htmlFile != "" {
			page, err := s.WeekHTML(s.cmd.Context(), query)
			if err != nil {
				return err
			}
			if err := wholefile.WriteHTML(htmlFile, page); err != nil {
				return err
			}
			defer s.cmd.PrintErrf("\nThe summary with the report of each match is in %s.\n", htmlFile)
		}
		return fetchLong(s, "/v1/week?"+query.Encode(), render.Week)
	})
	span.addFlags(cmd)
	cmd.Flags().StringVar(&htmlFile, "html", "", "also write the summary and each match's report, with charts, to this `file`")
	return cmd
}

// stretch holds --since and --until.
type stretch struct{ since, until string }

func (s *stretch) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.since, "since", "", "from this `time`, such as "+when.Examples)
	cmd.Flags().StringVar(&s.until, "until", "", "up to this `time`")
}

// query returns the stretch as the API takes it.
func (s stretch) query(now time.Time) (url.Values, error) {
	since, until, err := when.Stretch(s.since, s.until, now)
	return api.StretchQuery(since, until), err
}

// noLooseTime takes no arguments. One is most likely the second half of a time.
func noLooseTime(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && (cmd.Flags().Changed("since") || cmd.Flags().Changed("until")) {
		return errors.New(`put a time that has a space in quotes, as in --since "yesterday 21:00"`)
	}
	return cobra.NoArgs(cmd, args)
}
