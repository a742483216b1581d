package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/protocol/client"
	"hcd/internal/protocol/literal"
)

func callCommand() *cobra.Command {
	cmd := talksToAgent(&cobra.Command{
		Use:     "call LINE",
		Short:   "Send one line to the bridge, as a game would",
		Long:    "Send one line to the bridge, as a game would. Strings may be in single quotes, which spares escaping them on Windows.",
		Example: `  hcd call "['ping']"`,
		Args:    takes(cobra.ExactArgs(1)),
	}, func(s session, args []string) error {
		address := s.settings.Bridge
		if flags := s.cmd.Flags(); flags.Changed("http") && !flags.Changed("bridge") {
			status, err := s.Status(s.cmd.Context())
			if err != nil {
				return err
			}
			address = status.Bridge
		}
		conn, err := client.Dial(address)
		if err != nil {
			return api.Unreachable(address, "bridge", err)
		}
		defer conn.Close()
		reply, err := conn.Call(args[0])
		if err != nil {
			return fmt.Errorf("no reply from %s: %w", address, err)
		}
		values, err := literal.Parse(reply)
		if err != nil {
			return fmt.Errorf("%s is not an agent's --bridge address: it answered %.40q", address, reply)
		}
		err = output(s.cmd, values, func(w io.Writer, _ []any) { fmt.Fprintln(w, reply) })
		if strings.HasPrefix(reply, `["error"`) {
			return errors.New("the agent refused the line")
		}
		return err
	})
	cmd.Flags().String("bridge", config.Default().Bridge, "the agent's bridge `address`")
	return cmd
}
