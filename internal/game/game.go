// Package game holds what differs between Arma 2 OA and Arma 3. It does no I/O.
package game

// ServerOwner is the game server's network id in both games. Lower ids mean unknown or dropped.
const ServerOwner = 2

// Game is one of the games that hcd knows. Its zero value counts as Arma2OA.
type Game string

// The games, by the names that a roster gives them.
const (
	Arma2OA Game = "arma2oa"
	Arma3   Game = "arma3"
)

// GroupLimit returns how many groups the engine allows each side.
func (g Game) GroupLimit() int {
	if g == Arma3 {
		return 288
	}
	return 144
}

// Title returns the game's name as people write it.
func (g Game) Title() string {
	if g == Arma3 {
		return "Arma 3"
	}
	return "Arma 2 OA"
}
