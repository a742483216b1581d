//go:build !race

package agenttest

var buildFlags []string
