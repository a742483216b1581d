// Package configs holds the sample configurations and the systemd unit, from
// which `hcd init` and `hcd service install` write theirs.
package configs

import "embed"

// Files holds ROLE.yaml for each role, and hcd.service.
//
//go:embed server.yaml hc.yaml client.yaml hcd.service
var Files embed.FS
