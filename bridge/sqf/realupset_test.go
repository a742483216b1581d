package sqf_test

import (
	"slices"

	"hcd/bridge/sqf/internal/sqftest"
)

// An upset is what befalls an HC at some moment of its work.
type upset struct {
	name string
	// at plays until the next piece of a kind has come so far, and returns the HC that has it.
	at      func(m *realMatch, kind string) *sqftest.Machine
	befalls func(*realMatch, *sqftest.Machine)
}

var upsets = []upset{
	{"an HC crashes with work on its way", (*realMatch).untilSent, (*realMatch).crash},
	{"an HC crashes in mid-creation", (*realMatch).untilBegun, (*realMatch).crash},
	{"an HC crashes before it can announce its work", (*realMatch).untilAccepted, (*realMatch).crash},
	{"an HC freezes in mid-creation", (*realMatch).untilBegun, (*realMatch).freeze},
	{"every HC crashes", (*realMatch).untilSent, (*realMatch).crashAll},
}

func (m *realMatch) untilSent(kind string) *sqftest.Machine {
	m.provoke(kind)
	return m.cutOffAt("hcd sends a "+kind, func(_ int, name string, message []any) bool {
		if name != "hcd_work" {
			return false
		}
		work, isPiece := message[len(message)-1].([]any)
		return isPiece && kindOfBody(work[0].([]any)) == kind
	})
}

func (m *realMatch) untilBegun(kind string) *sqftest.Machine {
	before := len(m.made[kind])
	m.provoke(kind)
	m.runUntil("an HC begins a "+kind, longestWait, func() bool { return len(m.made[kind]) > before })
	return m.hcOf(m.made[kind][before].units[0].Owner)
}

func (m *realMatch) untilAccepted(kind string) *sqftest.Machine {
	hc := m.untilBegun(kind)
	return m.cutOffAt("the server accepts a receipt", func(to int, name string, message []any) bool {
		return to == hc.Owner && name == "hcd_verdict" && slices.Contains(message, "kept")
	})
}

// cutOffAt plays until a public variable matches, loses it, and returns the HC that it was for.
func (m *realMatch) cutOffAt(what string, matches func(to int, name string, message []any) bool) (hc *sqftest.Machine) {
	m.OnSend = func(_ *sqftest.Machine, to int, name string, value any) (delay float64, lost bool) {
		message, _ := value.([]any)
		if hc != nil || !matches(to, name, message) {
			return 0, false
		}
		hc = m.hcOf(to)
		return 0, true
	}
	m.runUntil(what, longestWait, func() bool { return hc != nil })
	m.OnSend = nil
	return hc
}

func (m *realMatch) crash(hc *sqftest.Machine) { m.crashTogether([]*sqftest.Machine{hc}) }

func (m *realMatch) crashAll(*sqftest.Machine) { m.crashTogether(slices.Clone(m.hcs)) }

// crashTogether ends HCs. The server learns of that only half a minute later.
func (m *realMatch) crashTogether(hcs []*sqftest.Machine) {
	m.runUntil("nothing is untraceable", 30, func() bool { return !slices.ContainsFunc(hcs, m.holdsUntraceable) })
	m.hcs = slices.DeleteFunc(m.hcs, func(hc *sqftest.Machine) bool { return slices.Contains(hcs, hc) })
	for _, hc := range hcs {
		hc.Crash()
	}
	m.Run(30)
	for _, hc := range hcs {
		hc.Disconnect()
	}
	m.Run(30)
}

// holdsUntraceable says whether an HC is between making a vehicle and handing it back, or between making
// a gunner and seating him. A crash just then leaves that one behind, with hcd as without it.
func (m *realMatch) holdsUntraceable(hc *sqftest.Machine) bool {
	for _, vehicle := range m.fresh.vehicles {
		if hc.Call(`_hull = _this select 0; local _hull && {count crew _hull == 0} && {isNil {_hull getVariable "hcd_copy"}}`, vehicle) == true {
			return true
		}
	}
	return slices.ContainsFunc(m.fresh.made, func(c *creation) bool {
		return c.kind == "static" && c.stands() && c.units[0].Owner == hc.Owner && c.units[0].Vehicle == nil
	})
}

// freeze stops an HC for so long that its work is sent elsewhere.
func (m *realMatch) freeze(hc *sqftest.Machine) {
	hc.Frozen = true
	m.Run(100)
	hc.Frozen = false
	m.Run(30)
}
