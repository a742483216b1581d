// Package sqftest runs mission scripts in tests: a strict interpreter for
// Arma 2 OA's SQF, over a mock of the game's machines.
//
// It refuses what the game refuses, and some things that the game lets pass in
// silence: an undefined variable, nil as an operand, a loop's variable after an
// inner loop, a command that is not modelled here, and, in hcd's own files, a
// local that is not private. [World.Tolerate] lifts that for a real mission's files.
package sqftest

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"hcd/internal/game"
)

// Game is what differs between the games. A word is a command only in a game that lists it.
type Game struct {
	commands   map[string]bool
	groupLimit int
	version    []any    // productVersion's answer
	compiled   sync.Map // by source, so that each machine of each match need not parse the same files again
}

// The names of Arma 2 OA's commands, from the Bohemia Interactive community's
// reference (acemod/arma3-wiki), less three that server operators bar.
// WASP Warfare uses one of those, which is therefore scenery.
//
//go:embed arma2.txt
var arma2Commands string

// Arma2 is Arma 2 OA 1.64.
var Arma2 = &Game{
	commands:   setOf(arma2Commands + " systemChat"),
	groupLimit: game.Arma2OA.GroupLimit(),
	version:    []any{"ArmA 2 OA", "ArmA2OA", 164, 144629},
}

var games = []*Game{Arma2, Arma3}

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		set[name] = true
	}
	return set
}

// has says whether the word is one of the game's commands or operators.
func (g *Game) has(word string) bool { return !isName(word) || g.commands[word] }

// A form is one overload of a command. It reports whether it takes these operands.
type form func(t *thread, left, right any) (result any, ok bool)

// A table holds the forms of the commands with one number of operands.
type table map[string][]form

var nulars, unaries, binaries = table{}, table{}, table{}

func (commands table) define(names string, f form) {
	for name := range setOf(names) {
		if !slices.ContainsFunc(games, func(g *Game) bool { return g.has(name) }) {
			panic(name + " is not a command of any game")
		}
		commands[name] = append(commands[name], f)
	}
}

func nular(names string, f func(*thread) any) {
	nulars.define(names, func(t *thread, _, _ any) (any, bool) { return f(t), true })
}

func unary[R any](names string, f func(*thread, R) any) {
	unaries.define(names, func(t *thread, _, right any) (any, bool) {
		if r, ok := right.(R); ok {
			return f(t, r), true
		}
		return nil, false
	})
}

func binary[L, R any](names string, f func(*thread, L, R) any) {
	binaries.define(names, func(t *thread, left, right any) (any, bool) {
		l, leftOK := left.(L)
		r, rightOK := right.(R)
		if leftOK && rightOK {
			return f(t, l, r), true
		}
		return nil, false
	})
}
