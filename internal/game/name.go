package game

import "regexp"

// DefaultHCName is what Arma 3 may call an HC, whatever its -name= is.
const DefaultHCName = "headlessclient"

var nameNumber = regexp.MustCompile(` \(\d+\)$`)

// BaseName returns a name without the " (2)" that the game adds if the name is taken. An HC may get another number at each join.
func BaseName(name string) string { return nameNumber.ReplaceAllString(name, "") }
