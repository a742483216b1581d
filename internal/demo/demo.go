// Package demo runs a whole box with stand-ins for the games, breaks things, and tells what happened.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"hcd/internal/health"
)

// patience is how long the box gets for anything, on however busy a machine.
const patience = time.Minute

// Config describes a run.
type Config struct {
	// Game is the command that runs program.Run, without a game's arguments.
	Game []string
	// Duration is how long the story should take. It takes longer if the box needs longer.
	Duration time.Duration
	Seed     uint64
	Out      io.Writer
}

type demo struct {
	Config
	*box
	ctx   context.Context
	began time.Time
	// openAlerts counts those that have had no all-clear.
	openAlerts int
	// err is the first failure. From then on, nothing is waited for or said.
	err error
}

// Run plays the demo, and leaves no process or file behind.
func Run(ctx context.Context, config Config) error {
	dir, err := os.MkdirTemp("", "hcd-demo-")
	if err != nil {
		return err
	}
	b := &box{dir: dir}
	err = b.start(config)
	if err == nil {
		d := &demo{Config: config, box: b, ctx: ctx, began: time.Now()}
		d.tell()
		err = d.err
	}
	if left := errors.Join(b.stop(), os.RemoveAll(dir)); left != nil {
		return errors.Join(err, left)
	}
	fmt.Fprintln(config.Out, "\nEverything is stopped, and its data is removed.")
	return err
}

// await returns the first snapshot that is as wanted, and meanwhile shows the alerts that come.
func (d *demo) await(what string, wanted func(health.Snapshot) bool) health.Snapshot {
	return d.awaitWithin(patience, what, wanted)
}

func (d *demo) awaitWithin(limit time.Duration, what string, wanted func(health.Snapshot) bool) health.Snapshot {
	timeout := time.After(limit)
	for {
		snapshot := d.agent.Monitor.Snapshot()
		if d.err != nil || wanted(snapshot) {
			return snapshot
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case alert := <-d.alerts:
			d.showAlert(alert)
		case <-d.ctx.Done():
			d.err = errors.New("the demo was interrupted")
		case <-timeout:
			d.err = fmt.Errorf("the demo waited in vain until %s; the status says: %s", what, snapshot.Summary.Text)
		}
	}
}

// playTo lets the match run until that part of the demo's time has passed.
func (d *demo) playTo(part float64) health.Snapshot {
	mark := d.began.Add(time.Duration(part * float64(d.Duration)))
	return d.awaitWithin(d.Duration+patience, "its time had passed", func(health.Snapshot) bool { return time.Now().After(mark) })
}

func (d *demo) print(format string, values ...any) {
	if d.err == nil {
		fmt.Fprintf(d.Out, format+"\n", values...)
	}
}

func (d *demo) title(text string) { d.print("\n%s", text) }

func (d *demo) say(format string, values ...any) {
	d.print("  %3.0f s  %s", time.Since(d.began).Seconds(), fmt.Sprintf(format, values...))
}
