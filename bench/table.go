package main

import (
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"
)

type row struct{ what, hcd, beside, ratio, target, met string }

func printTable(w io.Writer, rows []row) {
	fmt.Fprintln(w, "| what | hcd | beside | ratio | target | met |\n| --- | --- | --- | --- | --- | --- |")
	for _, r := range rows {
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s |\n", r.what, r.hcd, r.beside, r.ratio, r.target, r.met)
	}
}

// noTarget is the limit of a row that only informs.
const noTarget = 0

// compare adds a row whose target is that ours over theirs is at most limit.
func compare[T ~int64 | ~float64](b *bench, what string, ours T, rival string, theirs T, limit float64) {
	ratio := float64(ours) / float64(theirs)
	r := row{what: what, hcd: fmt.Sprint(ours), beside: fmt.Sprint(rival, ": ", theirs), ratio: fmt.Sprintf("%.2f", ratio)}
	if limit != noTarget {
		r.target = fmt.Sprintf("≤ %.2g", limit)
		r.met = verdict(ratio <= limit)
	}
	b.rows = append(b.rows, r)
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

// latency is a time that prints with about three digits.
type latency time.Duration

func (l latency) String() string {
	switch d := time.Duration(l); {
	case d < time.Millisecond:
		return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
	case d < 100*time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1e3)
	default:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
}

type samples []time.Duration

func (s samples) quantile(q float64) latency {
	return latency(slices.Sorted(slices.Values(s))[int(q*float64(len(s)))])
}

func (s samples) median() latency { return s.quantile(0.5) }

func describeMachine() string {
	version := func(program, argument string) string {
		output, _ := exec.Command(program, argument).Output()
		return program + " " + string(regexp.MustCompile(`\d+\.\d+\.\d+`).Find(output))
	}
	model := "an unknown CPU"
	busy := "unknown"
	if cpus, _ := cpu.Info(); len(cpus) > 0 {
		model = cpus[0].ModelName
	}
	if average, err := load.Avg(); err == nil {
		busy = fmt.Sprintf("%.1f", average.Load5)
	}
	return fmt.Sprintf("Measured on %d cores of %s (%s/%s, load average %s at the start) with %s, %s and %s.",
		runtime.NumCPU(), model, runtime.GOOS, runtime.GOARCH, busy, runtime.Version(), version("etcd", "--version"), version("consul", "version"))
}
