// Package sqf holds the scripts that a mission loads to use hcd.
package sqf

import "embed"

// Files is the tree that belongs in a mission's hcd folder. Its entry point is
// init.sqf; core/ suits any mission, and wasp/ adapts it to WASP Warfare.
//
//go:embed init.sqf core wasp
var Files embed.FS

// Version is what these scripts send as the roster's fact "scripts". Version 1 sent none.
const Version = 2
