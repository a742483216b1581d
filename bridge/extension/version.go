// Package extension is the C library that games load, and what Go needs to know of its files.
package extension

import (
	"regexp"
	"strconv"
)

// Version is that of the library which this release builds. It rises only when the scripts need
// something that earlier libraries lack. The doctor warns of a library of another version.
const Version = 2

var versionMark = regexp.MustCompile(`hcd extension ([0-9]+)\x00`)

// VersionOf reads the version from a library's file. One that states none is of version 1.
func VersionOf(library []byte) int {
	mark := versionMark.FindSubmatch(library)
	if mark == nil {
		return 1
	}
	version, _ := strconv.Atoi(string(mark[1]))
	return version
}
