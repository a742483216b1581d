// Package faults holds only tests. They run real hcd processes, each on a host
// of its own, and break the processes, their disks and the network between them
// while a simulated match plays. See docs/testing.md.
package faults
