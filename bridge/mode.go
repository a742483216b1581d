package bridge

var modeCall = fleetCall(nil, (*client).mode)

// leftToMission is the reply in observe mode to a call that would change the game.
var leftToMission = []any{"none", "mission"}

// mode says whether hcd may act in the game.
func (c *client) mode(*arguments) ([]any, error) {
	if !c.server.Fleet.MayAct() {
		return leftToMission, nil
	}
	return []any{"ok", "on"}, nil
}
