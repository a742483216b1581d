package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hcd/internal/sim"
)

// usage is the most that any node of a cluster takes.
type usage struct {
	// resident is in MiB, and so is private, which leaves out the pages of the program's own file and of other files.
	resident, private        float64
	percent, megabytesAnHour float64
}

func (u usage) memory() string {
	return fmt.Sprintf("%.0f MiB: %.0f of data, %.0f of the program's own pages", u.resident, u.private, u.resident-u.private)
}

func (b *bench) footprint() error {
	return b.with(1, []system{hcd{}}, func(lone []*cluster) error {
		return b.with(3, []system{hcd{}, etcd{}, consul{}}, func(clusters []*cluster) error {
			return b.footprintOf(slices.Concat(lone, clusters[:1]), clusters[1:])
		})
	})
}

func (b *bench) footprintOf(playing, idle []*cluster) error {
	for _, c := range playing {
		match := newMatch(c, sim.NewPlan(1, time.Hour), 4)
		match.Step(20 * time.Minute) // at once, to a full map
		defer b.play(match)()
	}
	if err := b.sleep(3 * time.Second); err != nil {
		return err
	}
	used, err := b.watchUsage(slices.Concat(playing, idle), 45*time.Second)
	if err != nil {
		return err
	}
	alone := used[0]
	ours := used[1]
	etcd := used[2]
	consul := used[3]
	b.rows = append(b.rows, row{
		what: "memory in a match, a node alone", hcd: alone.memory(),
	}, row{
		what: "memory in a match, the largest of three nodes", hcd: ours.memory(),
		beside: fmt.Sprintf("idle etcd: %.0f MiB, Consul: %.0f MiB", etcd.resident, consul.resident),
	}, row{
		what: "share of a core in a match, a node alone", hcd: fmt.Sprintf("%.2f%%", alone.percent),
		target: "< 1%", met: verdict(alone.percent < 1),
	}, row{
		what: "share of a core in a match, the busiest of three nodes", hcd: fmt.Sprintf("%.2f%%", ours.percent),
		beside: fmt.Sprintf("idle etcd: %.2f%%, Consul: %.2f%%", etcd.percent, consul.percent),
		target: "< 1%", met: verdict(ours.percent < 1),
	})
	return nil
}

// disk plays a match of 140 groups in which one is created or dies each second.
func (b *bench) disk() error {
	const life, warmUp, length = 280 * time.Second, 15 * time.Second, 45 * time.Second
	var plan sim.Plan
	for at := time.Duration(0); at < time.Hour; at += 2 * time.Second {
		plan = append(plan, sim.Order{At: at, Kind: "town", Groups: []sim.Group{{Size: 4, Life: life + time.Second}}})
	}
	return b.with(3, []system{hcd{}}, func(clusters []*cluster) error {
		for _, c := range clusters {
			match := newMatch(c, plan, 4)
			match.Step(life)
			defer b.play(match)()
		}
		if err := b.sleep(warmUp); err != nil {
			return err
		}
		used, err := b.watchUsage(clusters, length)
		if err != nil {
			return err
		}
		ours := used[0].megabytesAnHour
		if ours == 0 {
			return errors.New("no write reached a disk: set TMPDIR to a folder on one")
		}
		b.rows = append(b.rows, row{
			what: "written to disk in an hour, the most of three nodes", hcd: fmt.Sprintf("%.0f MB", ours),
			target: "≤ 50 MB", met: verdict(ours <= 50),
		})
		return nil
	})
}

// reading is what a process has used so far.
type reading struct{ resident, private, busy, written float64 }

func (n *node) read() (reading, error) {
	memory, noMemory := n.process().MemoryInfoEx()
	times, noTimes := n.process().Times()
	io, noIO := n.process().IOCounters()
	if err := errors.Join(noMemory, noTimes, noIO); err != nil {
		return reading{}, err
	}
	return reading{
		resident: float64(memory.RSS), private: float64(memory.RSS - memory.Shared),
		busy: times.User + times.System, written: float64(io.DiskWriteBytes),
	}, nil
}

// watchUsage samples memory each second, and takes CPU time and writes over the whole length.
func (b *bench) watchUsage(clusters []*cluster, length time.Duration) ([]usage, error) {
	used := make([]usage, len(clusters))
	before := map[*node]reading{}
	for start, last := time.Now(), false; !last; {
		elapsed := time.Since(start)
		last = elapsed >= length
		for i, c := range clusters {
			for _, n := range c.nodes {
				now, err := n.read()
				if err != nil {
					return nil, err
				}
				used[i].resident = max(used[i].resident, now.resident/(1<<20))
				used[i].private = max(used[i].private, now.private/(1<<20))
				if first, known := before[n]; !known {
					before[n] = now
				} else if last {
					used[i].percent = max(used[i].percent, 100*(now.busy-first.busy)/elapsed.Seconds())
					used[i].megabytesAnHour = max(used[i].megabytesAnHour, (now.written-first.written)/1e6/elapsed.Hours())
				}
			}
		}
		if err := b.sleep(time.Second); err != nil {
			return nil, err
		}
	}
	return used, nil
}
