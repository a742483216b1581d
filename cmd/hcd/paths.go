package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Windows takes \" for a quote inside an argument. So "C:\My Games\", as tab
// completion writes it, arrives as C:\My Games" joined to all that follows it.

// mendPathFlags drops such a quote from the end of each flag that names a file
// or a folder. It fails if the flag has swallowed more than the quote.
func mendPathFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if kind, _ := pflag.UnquoteUsage(flag); kind == "file" || kind == "folder" {
			path, fault := mendPath(flag.Value.String())
			err = errors.Join(err, fault, flag.Value.Set(path))
		}
	})
	return err
}

func mendPath(typed string) (string, error) {
	path, rest, quoted := strings.Cut(typed, `"`)
	if _, err := os.Stat(typed); err == nil || !quoted || path == "" {
		return typed, nil
	}
	if rest != "" {
		return typed, fmt.Errorf(`"%s\" ends in a backslash, so Windows took the closing quote for a part of it: leave out the last backslash`, path)
	}
	return path, nil
}

// onePath takes one argument, which is what is described.
func onePath(described string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		for _, arg := range args {
			if _, err := mendPath(arg); err != nil {
				return err
			}
		}
		switch {
		case len(args) == 0:
			return errors.New("give " + described)
		case len(args) > 1:
			return fmt.Errorf("give one path, not %q; if it has spaces, put it in quotes", args)
		}
		return nil
	}
}
