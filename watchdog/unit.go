package watchdog

import (
	"math"
	"strings"
)

// maxName is the longest session name or unit id, in bytes.
const maxName = 128

// Position is a point on the map: x, y and height, in metres.
type Position [3]float64

// distance works in 32 bits as the engine does, so that a unit exactly on a
// threshold falls on the side where the mission's scripts put it.
func (p Position) distance(q Position) float64 {
	var sum float64
	for axis := range p {
		d := float64(float32(p[axis]) - float32(q[axis]))
		sum += d * d
	}
	return float64(float32(math.Sqrt(sum)))
}

// IsDestination rejects the engine's sentinels, such as [0, 0, 1e9], and NaN.
func (c *Config) IsDestination(destination Position) bool {
	x := destination[0]
	y := destination[1]
	z := destination[2]
	return (x != 0 || y != 0) &&
		x >= 0 && x <= c.MaxCoordinate &&
		y >= 0 && y <= c.MaxCoordinate &&
		z >= c.MinHeight && z <= c.MaxHeight
}

// Player is the player whose group is watched.
type Player struct {
	Alive, Leader bool
	Vehicle       string // "" on foot
}

// Unit is one member of the player's group, as the game sees it now.
type Unit struct {
	ID string
	// Fault says why the game's entry could not be read. Such a unit counts
	// towards the group's size and is otherwise left alone.
	Fault        string
	Alive, Human bool
	Vehicle      string // "" on foot
	Driver       bool
	Local        bool
	VehicleLocal bool
	CanMove      bool // the vehicle, or the unit itself on foot
	Command      string
	Position     Position
	Destination  Position // valid or not; zero if the game gave no position
	Ready        bool
}

func (u Unit) onFoot() bool { return u.Vehicle == "" }

func (u Unit) whollyLocal() bool { return u.Local && (u.onFoot() || u.VehicleLocal) }

// under compares as the game does, without regard to case.
func (u Unit) under(command string) bool { return strings.EqualFold(u.Command, command) }

// A gate is a reason to leave a unit alone. Its value is its public name.
type gate string

const (
	open                gate = ""
	gatePlayerDead      gate = "player-dead"
	gateNotLeader       gate = "not-leader"
	gateUnreadable      gate = "unreadable"
	gateDead            gate = "dead"
	gateHuman           gate = "human"
	gateWithPlayer      gate = "with-player"
	gatePassenger       gate = "passenger"
	gateNotLocal        gate = "not-local"
	gateVehicleNotLocal gate = "vehicle-not-local"
	gateCannotMove      gate = "cannot-move"
	gateStopped         gate = "stopped"
	gateBusy            gate = "busy"
	gateLeftGroup       gate = "left-group"
)

func (p Player) gate() gate {
	switch {
	case !p.Alive:
		return gatePlayerDead
	case !p.Leader:
		return gateNotLeader
	}
	return open
}

// squadGate admits the AI that the Recover action counts as checked.
func (u Unit) squadGate(p Player) gate {
	switch {
	case u.Fault != "":
		return gateUnreadable
	case !u.Alive:
		return gateDead
	case u.Human:
		return gateHuman
	case !u.onFoot() && u.Vehicle == p.Vehicle:
		return gateWithPlayer
	}
	return open
}

// orderGate admits a unit that recovery may give orders to, local or not.
func (u Unit) orderGate(p Player, leaveAlone Commands) gate {
	switch g := u.squadGate(p); {
	case g != open:
		return g
	case !u.onFoot() && !u.Driver:
		return gatePassenger
	case !u.CanMove:
		return gateCannotMove
	case u.under("STOP"):
		return gateStopped
	case leaveAlone.has(u.Command):
		return gateBusy
	}
	return open
}

// halts reports whether the gate only keeps a unit where it is.
func (g gate) halts() bool { return g == gateCannotMove || g == gateStopped || g == gateBusy }

// watchGate admits a unit that a pass watches. Of several shut gates it names
// the first in the mission's order, where locality comes before mobility.
func (u Unit) watchGate(p Player, leaveAlone Commands) gate {
	switch g := u.orderGate(p, leaveAlone); {
	case p.gate() != open:
		return p.gate()
	case g != open && !g.halts():
		return g
	case !u.Local:
		return gateNotLocal
	case !u.whollyLocal():
		return gateVehicleNotLocal
	default:
		return g
	}
}
