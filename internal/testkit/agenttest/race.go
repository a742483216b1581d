//go:build race

package agenttest

// Under the race detector the agents' processes run under it too.
var buildFlags = []string{"-race"}
