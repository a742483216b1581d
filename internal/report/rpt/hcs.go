package rpt

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
)

// mostStays bounds each list of a match's HCs.
const mostStays = 1000

// hcs works out who is who. The mission's lines name an HC in four ways, and
// seldom in two at once: by its name when it is seated, by its Steam id and owner
// when it registers, by its body's id in reports, and by the engine's id when it leaves.
type hcs struct {
	words *words
	stays []*stay
	// byID has the latest stay with each id.
	byID map[string]*stay
	// seated holds every name so far, and owners and uids those of the HCs that have registered.
	seated, owners, uids []arrival
	// These have just turned up. One of each must be the same HC.
	newNames []arrival
	newStays []*stay
	// nameByUID is a hint only: HCs may share a Steam id.
	nameByUID  map[string]string
	departures []departure
}

// stay is an HC from its first report to its last. It has a new body each time that it connects.
type stay struct {
	// place is its index among the stays, and reading that of its latest reading in a sample.
	place, reading int
	id             string
	name           string
	// who is the name as its reports have it, and maybe lists those that were seated together with a nameless stay.
	who     []byte
	maybe   []string
	reports []hcReport
	mean    mean
}

// hcReport is one line of an HC's figures.
type hcReport struct {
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
	// stranger says that its Steam id is not that of an HC which has registered.
	stranger bool
}

// label is the HC's name or, where the log leaves that open, its id.
func (s *stay) label() string { return cmp.Or(s.name, s.id) }

// stay returns the stay that a report belongs to, or nil if there is no room for another.
func (h *hcs) stay(id, who []byte) *stay {
	// The engine may give a body's id to another HC.
	if known := h.byID[string(id)]; known != nil && (len(who) == 0 || len(known.who) == 0 || bytes.Equal(who, known.who)) {
		return known
	}
	if len(h.stays) == mostStays || len(id)+len(who) > 8*literal.MaxText {
		return nil
	}
	if h.byID == nil {
		h.byID = map[string]*stay{}
	}
	s := &stay{place: len(h.stays), id: h.words.name(id), name: h.words.name(who), who: bytes.Clone(who)}
	s.reports = make([]hcReport, 0, usualMinutes)
	h.stays = append(h.stays, s)
	h.byID[string(id)] = s
	return s
}

func (h *hcs) heard(s *stay, r hcReport) {
	s.reports = append(s.reports, r)
	if len(s.reports) == 1 && s.name == "" {
		h.newStays = append(h.newStays, s)
		h.pair(r.minute)
	}
}

// pair names a new stay after an HC that was seated at about the same time, if there is no other choice.
func (h *hcs) pair(minute int) {
	h.newNames = slices.DeleteFunc(h.newNames, func(a arrival) bool { return a.minute < minute-3 })
	h.newStays = slices.DeleteFunc(h.newStays, func(s *stay) bool { return s.reports[0].minute < minute-1 })
	if len(h.newNames) == len(h.newStays) {
		for _, s := range h.newStays {
			for _, seated := range h.newNames {
				s.maybe = append(s.maybe, seated.name)
			}
			if len(s.maybe) == 1 {
				s.name = s.maybe[0]
			}
		}
		h.newNames = nil
		h.newStays = nil
	}
}

// nameStays names the stays that what came later leaves no doubt about, and reports whether any is still nameless.
func (h *hcs) nameStays() (nameless bool) {
	for i, next := range h.stays {
		first := next.reports[0].minute
		// An HC that is seated again, or reports from a new body without a pause, is the one whose reports have stopped.
		earlier := slices.DeleteFunc(slices.Clone(h.stays[:i]), func(s *stay) bool {
			last := s.reports[len(s.reports)-1].minute
			if next.name == "" {
				return len(next.maybe) > 0 || last >= first || last < first-2
			}
			return last >= first || s.name != "" || !slices.Contains(s.maybe, next.name)
		})
		if len(earlier) == 1 && next.name == "" {
			next.name = earlier[0].name
			next.id = earlier[0].id
		} else if len(earlier) == 1 {
			h.settle(earlier[0], next.name)
		}
	}
	return slices.ContainsFunc(h.stays, func(s *stay) bool { return s.name == "" })
}

// settle names a stay, and any other for which that leaves one name.
func (h *hcs) settle(named *stay, name string) {
	named.name = name
	for _, s := range h.stays {
		s.maybe = slices.DeleteFunc(s.maybe, func(n string) bool { return n == name })
		if s.name == "" && len(s.maybe) == 1 {
			s.name = s.maybe[0]
		}
	}
}

func hasName(list []arrival, name string) bool {
	return slices.ContainsFunc(list, func(a arrival) bool { return a.name == name })
}

func addName(list []arrival, name string, at moment) []arrival {
	if name == "" || len(list) == mostStays || hasName(list, name) {
		return list
	}
	return append(list, arrival{name: name, moment: at})
}

// connectionLine takes an HCSIDE line. players has the engine's names by its ids.
func (h *hcs) connectionLine(f fields, at moment, players map[string]string) {
	switch string(f.text("|")) {
	case "preseat":
		h.seat(h.words.name(f.name("|name=", "|engineSide=")), at)
	case "reseat": // it follows preseat, and may be repeated
		if seated := h.words.name(f.name("|name=", "|result=")); !hasName(h.seated, seated) {
			h.seat(seated, at)
		}
	case "connect":
		h.noteOwners(f.text("|owner="), at)
		uid := identifier(f.text("|uid="))
		h.uids = addName(h.uids, uid, at)
		h.noteUID(uid)
	case "disconnect":
		id := identifier(f.text("|owner="))
		uid := identifier(f.text("|uid="))
		repeated := slices.ContainsFunc(h.departures, func(d departure) bool { return d.id == id && d.minute == at.minute })
		stranger := uid != "" && len(h.uids) > 0 && !hasName(h.uids, uid)
		if !repeated && len(h.departures) < mostStays {
			h.departures = append(h.departures, departure{
				moment: at, id: id, hint: cmp.Or(players[id], h.nameByUID[uid]), stays: len(h.stays), stranger: stranger,
			})
		}
	}
}

// identifier returns a Steam id or an engine's id, which is compared and never shown.
func identifier(raw []byte) string { return literal.Name(string(raw)) }

func (h *hcs) seat(name string, at moment) {
	h.seated = addName(h.seated, name, at)
	h.newNames = addName(h.newNames, name, at)
	h.pair(at.minute)
}

// noteOwners reads "7", or "7:118,8:96".
func (h *hcs) noteOwners(list []byte, at moment) {
	for entry := range bytes.SplitSeq(list, []byte(",")) {
		if owner, _, known := leadingNumber(entry); known && owner > game.ServerOwner {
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
