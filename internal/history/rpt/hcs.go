package rpt

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"hcd/internal/protocol/literal"
)

// mostStays bounds each list of a match's HCs.
const mostStays = 1000

// hcs works out who is who. The mission's lines name an HC in four ways, and
// seldom in two at once: by its name when it is seated, by its Steam id and owner
// when it registers, by its body's id in reports, and by the engine's id when it leaves.
type hcs struct {
	stays []*stay
	byID  map[string]*stay
	// seated holds every name so far, and owners every owner that has registered.
	seated, owners []arrival
	// These have just turned up. One of each must be the same HC.
	newNames []arrival
	newStays []*stay
	// nameByUID is a hint only: HCs may share a Steam id.
	nameByUID  map[string]string
	departures []departure
}

// stay is an HC from its first report to its last. It has a new body each time that it connects.
type stay struct {
	id, shownID, name string
	reports           []report
}

type report struct {
	minute, units int
	unix          int64
}

type arrival struct {
	name string
	moment
}

// departure is a disconnection.
type departure struct {
	moment
	// id is the engine's, and hint the name that the line points to, if any.
	id, hint string
	// stays is how many had begun by then.
	stays int
}

// label is the HC's name or, where the log leaves that open, its id.
func (s *stay) label() string { return cmp.Or(s.name, s.shownID) }

// stay returns the stay that a report belongs to, or nil if there is no room for another.
func (h *hcs) stay(f fields) *stay {
	id := f.text("|")
	if known := h.byID[string(id)]; known != nil || len(h.stays) == mostStays || len(id) > literal.MaxText {
		return known
	}
	if h.byID == nil {
		h.byID = map[string]*stay{}
	}
	s := &stay{id: string(id), shownID: name(id), name: name(f.name("|who=", "|t="))}
	h.stays, h.byID[s.id] = append(h.stays, s), s
	return s
}

func (h *hcs) heard(s *stay, r report) {
	if s.reports = append(s.reports, r); len(s.reports) == 1 && s.name == "" {
		h.newStays = append(h.newStays, s)
		h.pair(r.minute)
	}
}

// pair names a new stay after an HC that was seated at about the same time, if there is no other choice.
func (h *hcs) pair(minute int) {
	h.newNames = slices.DeleteFunc(h.newNames, func(a arrival) bool { return a.minute < minute-3 })
	h.newStays = slices.DeleteFunc(h.newStays, func(s *stay) bool { return s.reports[0].minute < minute-1 })
	if len(h.newNames) == len(h.newStays) {
		if len(h.newNames) == 1 {
			h.newStays[0].name = h.newNames[0].name
		}
		h.newNames, h.newStays = nil, nil
	}
}

func hasName(list []arrival, name string) bool {
	return slices.ContainsFunc(list, func(a arrival) bool { return a.name == name })
}

func addName(list []arrival, name string, at moment) []arrival {
	if name == "" || len(list) == mostStays || hasName(list, name) {
		return list
	}
	return append(list, arrival{name, at})
}

// connectionLine takes an HCSIDE line. players has the engine's names by its ids.
func (h *hcs) connectionLine(f fields, at moment, players map[string]string) {
	switch string(f.text("|")) {
	case "preseat":
		h.seat(name(f.name("|name=", "|engineSide=")), at)
	case "reseat": // it follows preseat, and may be repeated
		if seated := name(f.name("|name=", "|result=")); !hasName(h.seated, seated) {
			h.seat(seated, at)
		}
	case "connect":
		h.noteOwners(f.text("|owner="), at)
		h.noteUID(name(f.text("|uid=")))
	case "disconnect":
		id := name(f.text("|owner="))
		repeated := slices.ContainsFunc(h.departures, func(d departure) bool { return d.id == id && d.minute == at.minute })
		if !repeated && len(h.departures) < mostStays {
			h.departures = append(h.departures, departure{at, id, cmp.Or(players[id], h.nameByUID[name(f.text("|uid="))]), len(h.stays)})
		}
	}
}

func (h *hcs) seat(name string, at moment) {
	h.seated, h.newNames = addName(h.seated, name, at), addName(h.newNames, name, at)
	h.pair(at.minute)
}

// noteOwners reads "7", or "7:118,8:96".
func (h *hcs) noteOwners(list []byte, at moment) {
	for entry := range bytes.SplitSeq(list, []byte(",")) {
		if owner, _, known := leadingNumber(entry); known && owner > 2 {
			h.owners = addName(h.owners, "owner "+strconv.Itoa(owner), at)
		}
	}
}

// noteUID gives a new Steam id to the HC that was seated last, if all before it have theirs.
func (h *hcs) noteUID(uid string) {
	if last := len(h.seated) - 1; uid != "" && h.nameByUID[uid] == "" && len(h.nameByUID) == last {
		if h.nameByUID == nil {
			h.nameByUID = map[string]string{}
		}
		h.nameByUID[uid] = h.seated[last].name
	}
}
