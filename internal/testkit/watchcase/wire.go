package watchcase

import (
	"strconv"

	"hcd/internal/protocol/literal"
)

// Request returns the watch call that a game in this world makes at a time.
// The case's name is the session.
func (c Case) Request(time float64, pressed bool) string {
	player, units := c.At(time)
	entries := make([]any, len(units))
	for i, u := range units {
		entries[i] = []any{
			u.ID, u.Alive, u.Human, vehicleName(u.Vehicle), u.Driver, u.Local, u.VehicleLocal,
			u.CanMove, u.Command, u.Pos[:], u.Dest, u.Ready,
		}
	}
	return literal.Array("watch", c.Name, time, pressed, []any{player.Alive, player.Leader, vehicleName(player.Vehicle)}, entries)
}

func vehicleName(number int) string {
	if number == 0 {
		return ""
	}
	return "v" + strconv.Itoa(number)
}

// Record adds a parsed "ok" reply to a watch call, and returns its wait.
func (t *Transcript) Record(time float64, reply []any) (wait float64) {
	for _, entry := range reply[2].([]any) {
		command := entry.([]any)
		for _, id := range command[2].([]any) {
			t.Order(time, id.(string), command[0].(string), command[1])
		}
	}
	for _, entry := range reply[3].([]any) {
		notice := entry.([]any)
		t.Notice(time, notice[0].(string), notice[1])
	}
	return reply[1].(float64)
}
