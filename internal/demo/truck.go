package demo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/protocol/client"
	"hcd/internal/protocol/literal"
)

// truck is a player's AI driver on a long road. Once it is wedged, only being
// stopped and sent off again gets it moving, which is a recovery's second phase.
type truck struct {
	metres          float64
	wedged, stopped bool
}

func (t *truck) drive(d time.Duration) {
	const metresASecond = 12
	if !t.wedged && !t.stopped {
		t.metres += metresASecond * d.Seconds()
	}
}

func (t *truck) obey(command string) {
	switch {
	case command == "doStop":
		t.stopped = true
	case command == "doMove" && t.stopped:
		t.wedged, t.stopped = false, false
	}
}

func (t *truck) request(now time.Duration) string {
	command := "MOVE"
	if t.stopped {
		command = "STOP"
	}
	position, destination := []float64{2000 + t.metres, 4000, 0}, []float64{9000, 4000, 0}
	driver := []any{"driver", true, false, "truck", true, true, true, true, command, position, destination, false}
	return literal.Array("watch", "demo", now.Seconds(), false, []any{true, true, ""}, []any{driver})
}

func (d *demo) freeTruck() error {
	d.title("A player's truck gets stuck")
	player, err := client.Dial(d.server().bridge)
	if err != nil {
		return err
	}
	defer player.Close()
	var t truck
	var wedgedAt time.Duration
	d.say("an AI driver sets off. The player's game asks the watchdog what to do")
	for start := d.match.Time(); d.match.Time() < start+10*time.Minute; {
		now := d.match.Time()
		if wedgedAt == 0 && t.metres > 500 {
			t.wedged, wedgedAt = true, now
			d.say("after %.0f m the truck is wedged against a fence, its order still MOVE", t.metres)
		}
		reply, err := watch(player, t.request(now))
		if err != nil {
			return err
		}
		for _, command := range reply.commands {
			t.obey(command)
		}
		if len(reply.commands) > 0 {
			d.say("it has stood for %.1f s; hcd orders %s", (now - wedgedAt).Seconds(), strings.Join(slices.Compact(reply.commands), ", "))
		}
		if slices.Contains(reply.notices, "recovered") {
			d.say("hcd sees it moving, %.0f m along the road, and tells the player that it is recovered", t.metres)
			return nil
		}
		if err := d.play(reply.wait); err != nil {
			return err
		}
		t.drive(d.match.Time() - now)
	}
	return errors.New("the watchdog did not free the truck")
}

// watchReply holds the names of a reply's commands and notices.
type watchReply struct {
	wait              time.Duration
	commands, notices []string
}

func watch(player *client.Conn, request string) (watchReply, error) {
	text, err := player.Call(request)
	if err != nil {
		return watchReply{}, err
	}
	reply, err := literal.Parse(text)
	if err != nil || len(reply) < 4 || reply[0] != "ok" {
		return watchReply{}, fmt.Errorf("the watchdog answered %s", text)
	}
	names := func(entries any) (names []string) {
		for _, entry := range entries.([]any) {
			names = append(names, entry.([]any)[0].(string))
		}
		return names
	}
	return watchReply{time.Duration(reply[1].(float64) * float64(time.Second)), names(reply[2]), names(reply[3])}, nil
}
