package cluster

import "slices"

const maxVoters = 5

// candidate is a node as the choice of voters sees it.
type candidate struct {
	id, name string
	// inRaftConfig says that Raft lists it, and renamed that it does so under another name.
	inRaftConfig, renamed, voter, leader bool
	alive, leaving                       bool
	// fit says that it is alive, with a working store that has caught up.
	fit bool
	// overdue says that it has been unfit for Timing.ReplaceAfter.
	overdue bool
}

type move int

const (
	stay move = iota
	admit
	promote
	demote
	remove
)

// nextMove returns the one change that brings the fleet closer to 1, 3 or 5
// voters. Two voters are less available than one, so an even number is only
// ever a step on the way, and a replacement is promoted before the voter that
// it replaces goes: a failure never lowers the number.
func nextMove(nodes []candidate) (move, candidate) {
	where := func(test func(candidate) bool) []candidate {
		return slices.DeleteFunc(slices.Clone(nodes), func(c candidate) bool { return !test(c) })
	}
	namesakes := func(c candidate) []candidate {
		return where(func(other candidate) bool { return other.id != c.id && other.name == c.name && other.alive })
	}
	outgoing := func(c candidate) bool {
		replaced := !c.alive && slices.ContainsFunc(namesakes(c), func(other candidate) bool { return other.inRaftConfig && other.fit })
		return c.inRaftConfig && (c.leaving || replaced)
	}
	for _, c := range nodes {
		if c.alive && !c.leaving && (!c.inRaftConfig || c.renamed) && len(namesakes(c)) == 0 {
			return admit, c
		}
		if !c.voter && outgoing(c) {
			return remove, c
		}
	}

	voters := where(func(c candidate) bool { return c.voter })
	spares := where(func(c candidate) bool { return c.inRaftConfig && !c.voter && c.fit })
	unfit := where(func(c candidate) bool { return c.voter && !c.fit && !outgoing(c) })
	going := where(outgoing)
	odd := len(voters)%2 == 1
	switch {
	case len(going) > 0 && odd && len(spares) > 0:
		return promote, spares[0]
	case len(going) > 0 && odd && len(unfit) > 0 && going[0].fit:
		// Removing a working voter first could leave no majority.
		return demote, unfit[0]
	case len(going) > 0 && len(voters) > 1:
		return remove, going[0]
	case len(spares) > 0 && len(voters) < maxVoters && (!odd || len(spares) > 1):
		return promote, spares[0]
	case len(spares) > 0 && odd && slices.ContainsFunc(unfit, func(c candidate) bool { return c.overdue }):
		return promote, spares[0]
	case !odd && len(unfit) > 0:
		return demote, unfit[0]
	case !odd:
		return demote, where(func(c candidate) bool { return c.voter && !c.leader })[0]
	}
	return stay, candidate{}
}
