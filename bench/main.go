// Command bench measures hcd beside etcd and Consul, which it takes from the PATH, and prints a
// Markdown table. It is a module of its own, so that their clients stay out of hcd's.
// docs/testing.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench is one run.
type bench struct {
	ctx     context.Context
	dir     string
	matches string
	rows    []row
}

type part struct {
	name    string
	measure func(*bench) error
}

var parts = []part{
	{"pick", (*bench).pick},
	{"scale", (*bench).scale},
	{"leaderless", (*bench).leaderless},
	{"write", (*bench).write},
	{"failover", (*bench).failover},
	{"detect", (*bench).detect},
	{"footprint", (*bench).footprint},
	{"disk", (*bench).disk},
	{"balance", (*bench).balance},
}

func main() {
	log.SetFlags(log.Ltime)
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the `parts` to measure")
	matches := flag.String("matches", "../internal/testkit/balance/testdata/matches.jsonl", "the `file` of matches for the balance")
	echo := flag.String("echo", "", "only serve the line echo, on this `address`")
	flag.Parse()
	if *echo != "" {
		log.Fatal(serveEcho(*echo))
	}
	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			log.Fatalf("there is no part %q; the parts are %s", name, strings.Join(names, ", "))
		}
	}
	if err := run(chosen, *matches); err != nil {
		log.Fatal(err)
	}
}

// run prints every row that could be measured, even if another could not.
func run(chosen []string, matches string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "hcd-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{ctx: ctx, dir: dir, matches: matches}
	start := time.Now()
	setting := describeMachine()
	var faults []error
	for _, p := range parts {
		if slices.Contains(chosen, p.name) && ctx.Err() == nil {
			log.Println("measuring", p.name)
			if err := p.measure(b); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", p.name, err))
			}
		}
	}
	log.Println("took", time.Since(start).Round(time.Second))
	printTable(os.Stdout, b.rows)
	fmt.Printf("\n%s\n", setting)
	return errors.Join(faults...)
}

func (b *bench) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
	}
	return b.ctx.Err()
}

// until polls for a condition.
func (b *bench) until(what string, ok func() bool) error {
	for deadline := time.Now().Add(90 * time.Second); !ok(); {
		if err := b.sleep(20 * time.Millisecond); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return errors.New("waited in vain until " + what)
		}
	}
	return nil
}
