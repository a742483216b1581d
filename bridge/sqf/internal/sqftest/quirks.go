package sqftest

import "slices"

// A Quirk is a way in which the game might differ from its command reference.
// It answers for a command in the mock's place, or returns false.
type Quirk func(t *thread, command string, left, right any) (result any, ok bool)

// IsNilPauses lets the scheduler pause the code of isNil.
func IsNilPauses(t *thread, command string, _, right any) (any, bool) {
	c, isCode := right.(*code)
	if command != "isnil" || !isCode {
		return nil, false
	}
	return t.call(c) == nil, true
}

// IsNilKeepsItsLocals gives the code of isNil copies of its callers' locals.
func IsNilKeepsItsLocals(t *thread, command string, _, right any) (any, bool) {
	c, isCode := right.(*code)
	if command != "isnil" || !isCode {
		return nil, false
	}
	inner := t.newThread()
	inner.at = t.at
	inner.locals = slices.Clone(t.locals)
	return inner.call(c) == nil, true
}

// StrCutsLongText makes str give 4,096 bytes at most.
func StrCutsLongText(_ *thread, command string, _, right any) (any, bool) {
	if command != "str" {
		return nil, false
	}
	printed := str(right)
	return printed[:min(len(printed), 4096)], true
}

// GroupVariablesStayLocal sends no variable of a group to another machine.
func GroupVariablesStayLocal(t *thread, command string, left, right any) (any, bool) {
	g, isGroup := left.(*Group)
	if command != "setvariable" || !isGroup || g.null() {
		return nil, false
	}
	g.set(t, &Array{as[*Array](t, right).Items[:2]})
	return nil, true
}

// GroupsInheritVariables returns a Quirk that gives a new group the variables of the last one deleted.
func GroupsInheritVariables() Quirk {
	var leftover variables
	return func(t *thread, command string, _, right any) (any, bool) {
		if g, isGroup := right.(*Group); command == "deletegroup" && isGroup && !g.null() {
			leftover = g.variables
		}
		if command != "creategroup" {
			return nil, false
		}
		g := t.world.NewGroup(as[Side](t, right))
		g.variables = leftover
		leftover = variables{}
		return g, true
	}
}

// NobodyIsAPlayer makes isPlayer false for every unit, an HC's too.
func NobodyIsAPlayer(_ *thread, command string, _, _ any) (any, bool) {
	return false, command == "isplayer"
}

// TimeStandsStill keeps the mission's time at a minute, as a loading screen in a running mission does.
func TimeStandsStill(_ *thread, command string, _, _ any) (any, bool) {
	return float32(60), command == "time"
}
