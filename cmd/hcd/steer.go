package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/internal/render"
	"hcd/registry"
)

func drainCommand() *cobra.Command {
	cmd := talksToAgent(&cobra.Command{
		Use:   "drain NAME",
		Short: "Send no new AI to the HCs of that name, and expect them no longer",
		Args:  takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		return s.steer(api.Write{Name: args[0]}, "is drained: it keeps its AI and gets no more")
	})
	cmd.Flags().Bool("force", false, "drain it even if it is the last HC that can take work, or the name looks like a typo")
	return cmd
}

const forceName = "use the name even if it looks like a typo"

func undrainCommand() *cobra.Command {
	cmd := talksToAgent(&cobra.Command{
		Use:   "undrain NAME",
		Short: "Let the HCs of that name take new AI again",
		Args:  takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		return s.steer(api.Write{Name: args[0]}, "can take new AI")
	})
	cmd.Flags().Bool("force", false, forceName)
	return cmd
}

func weightCommand() *cobra.Command {
	cmd := talksToAgent(&cobra.Command{
		Use:   "weight NAME N",
		Short: "Give the HCs of that name N times the usual share",
		Args:  takes(cobra.ExactArgs(2)),
	}, func(s session, args []string) error {
		weight, err := strconv.ParseFloat(args[1], 64)
		if err != nil || math.IsNaN(weight) || math.IsInf(weight, 0) {
			return fmt.Errorf("the weight must be a number such as 2 or 0.5, not %q", args[1])
		}
		return s.steer(api.Write{Name: args[0], Weight: weight}, fmt.Sprint("has weight ", weight))
	})
	cmd.Flags().Bool("force", false, forceName)
	return cmd
}

func modeCommand() *cobra.Command {
	return talksToAgent(&cobra.Command{
		Use:       "mode [on|observe]",
		Short:     "Let hcd place the AI, or only watch the mission do it; with no argument, show the mode",
		Args:      takes(cobra.MaximumNArgs(1)),
		ValidArgs: []string{"on", "observe"},
	}, func(s session, args []string) error {
		if len(args) == 0 {
			return fetch(s, "/v1/status", render.Mode)
		}
		mode := strings.ToLower(args[0])
		return s.steer(api.Write{Mode: mode}, "The mode is "+mode)
	})
}

// steer makes the write that the command is named for, and says its outcome.
func (s session) steer(write api.Write, outcome string) error {
	write.Force, _ = s.cmd.Flags().GetBool("force")
	var settings registry.Settings
	if err := s.Post(s.cmd.Context(), "/v1/"+s.cmd.Name(), write, &settings); err != nil {
		return err
	}
	return output(s.cmd, settings, func(w io.Writer, _ registry.Settings) {
		name := literal.Name(write.Name)
		if name == "" {
			fmt.Fprintf(w, "%s.\n", outcome)
			return
		}
		fmt.Fprintf(w, "%s %s.\n", name, outcome)
		if status, err := s.Status(s.cmd.Context()); err == nil {
			render.IfAbsent(w, status, name)
		}
	})
}
