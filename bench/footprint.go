package main

import (
	"fmt"
	"time"

	"hcd/internal/sim"
)

// usage is the most that any node of a cluster takes.
type usage struct{ mebibytes, percent float64 }

func (b *bench) footprint() error {
	return b.with(1, []system{hcd{}}, func(lone []*cluster) error {
		return b.with(3, []system{hcd{}, etcd{}, consul{}}, func(clusters []*cluster) error {
			return b.footprintOf(lone[0], clusters[0], clusters[1:])
		})
	})
}

func (b *bench) footprintOf(lone, fleet *cluster, peers []*cluster) error {
	for _, c := range []*cluster{lone, fleet} {
		match := newMatch(c, sim.NewPlan(1, time.Hour), 4)
		match.Step(20 * time.Minute) // at once, to a full map
		defer b.play(match)()
	}
	if err := b.sleep(3 * time.Second); err != nil {
		return err
	}
	used, err := b.watchUsage(append([]*cluster{lone, fleet}, peers...), 45*time.Second)
	if err != nil {
		return err
	}
	alone, ours, etcd, consul := used[0], used[1], used[2], used[3]
	b.rows = append(b.rows, row{
		what: "memory in a match, the largest of three nodes", hcd: fmt.Sprintf("%.1f MiB", ours.mebibytes),
		beside: fmt.Sprintf("idle etcd: %.0f MiB, Consul: %.0f MiB", etcd.mebibytes, consul.mebibytes),
		target: "< 30 MiB", met: verdict(ours.mebibytes < 30),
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

// watchUsage samples memory each second, and takes CPU time over the whole length.
func (b *bench) watchUsage(clusters []*cluster, length time.Duration) ([]usage, error) {
	used, before := make([]usage, len(clusters)), map[*node]float64{}
	for start, last := time.Now(), false; !last; {
		elapsed := time.Since(start)
		last = elapsed >= length
		for i, c := range clusters {
			for _, n := range c.nodes {
				memory, err := n.process().MemoryInfo()
				if err != nil {
					return nil, err
				}
				times, err := n.process().Times()
				if err != nil {
					return nil, err
				}
				used[i].mebibytes = max(used[i].mebibytes, float64(memory.RSS)/(1<<20))
				busy := times.User + times.System
				if first, known := before[n]; !known {
					before[n] = busy
				} else if last {
					used[i].percent = max(used[i].percent, 100*(busy-first)/elapsed.Seconds())
				}
			}
		}
		if err := b.sleep(time.Second); err != nil {
			return nil, err
		}
	}
	return used, nil
}
