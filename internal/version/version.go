// Package version says which build of hcd this is.
package version

import "runtime/debug"

// release is set by the release script, with -ldflags "-X hcd/internal/version.release=1.2.3".
var release string

// String returns the release or, for a build from source, the commit.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= 7 {
				return "dev-" + setting.Value[:7]
			}
		}
	}
	return "dev"
}
