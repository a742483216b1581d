package watchdog

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCounters(t *testing.T) {
	dead := soldier("dead")
	dead.Alive = false
	g := newGame(t, DefaultConfig(), truck("wedged"), soldier("freed"), dead)
	g.runTo(81)
	g.Units[1].Position[0] += 10
	g.runTo(90)
	g.Units[1].Command = "STOP"
	g.press(96)
	g.runTo(120)
	want := Counters{Sessions: 1, Passes: 6, GroupUnits: 24, Watched: 10, Recovered: 2, Recoveries: map[Result]uint64{
		{"automatic", 1, "recovered"}: 1, {"automatic", 2, "failed"}: 1, {"manual", 3, "failed"}: 1,
	}}
	if got := g.dog.Counters(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestASessionPastTheLimitIsRefusedUntilAnotherIsOver(t *testing.T) {
	config := DefaultConfig()
	config.MaxSessions = 2
	dog := New(config)
	call := func(session string, second int64) error {
		_, err := dog.Watch(Call{View: View{Session: session}, Received: time.Unix(second, 0)})
		return err
	}
	if err := errors.Join(call("a", 0), call("b", 10)); err != nil {
		t.Fatal(err)
	}
	// The next call of "a" is due at 35 s, and it has a minute's grace.
	if err := call("c", 95); err == nil || !strings.Contains(err.Error(), "watchdog.max_sessions") || dog.Counters().Refused != 1 {
		t.Errorf("a third session: %v, with %+v", err, dog.Counters())
	}
	if err := errors.Join(call("c", 96), call("b", 97)); err != nil {
		t.Error(err)
	}
	if all := dog.Sessions(); len(all) != 2 || all[0].Session != "b" || all[1].Session != "c" {
		t.Errorf("sessions: %+v", all)
	}
}

func TestAPlayerBehindTheServerHasOneSession(t *testing.T) {
	dog := New(DefaultConfig())
	for i := range 200 {
		if _, err := dog.Watch(Call{View: View{Session: fmt.Sprint(i)}, From: Caller{Owner: 7 + i%2, Name: "Ann"}}); err != nil {
			t.Fatal(err)
		}
	}
	if all := dog.Sessions(); len(all) != 2 || all[0].Session != "199" || all[0].Owner != 8 || all[0].Player != "Ann" {
		t.Errorf("sessions: %+v", all)
	}
	for _, c := range []struct{ after, want int }{{95, 2}, {96, 0}} {
		if dog.ForgetAbsentPlayers(time.Time{}.Add(seconds(float64(c.after)))); dog.Counters().Sessions != c.want {
			t.Errorf("after %d s: %+v", c.after, dog.Counters())
		}
	}
}

func TestAUnitUnderAListedCommandIsLeftAlone(t *testing.T) {
	for leaveAlone, want := range map[Commands]string{
		DefaultConfig().LeaveAlone: "ATTACK,GET IN,", "attack , Get In,": "", "": "ATTACK,GET IN,", "STOP,ATTACKFIRE,GET IN": "ATTACK,",
	} {
		config := DefaultConfig()
		g := newGame(t, config)
		config.LeaveAlone = leaveAlone
		g.dog.SetConfig(config)
		for _, command := range []string{"ATTACK", "GET IN", "STOP", ""} {
			u := soldier("under " + command)
			u.Command = command
			g.Units = append(g.Units, u)
		}
		g.runTo(81)
		var got []string
		for _, r := range slices.Backward(g.dog.Sessions()[0].Recoveries) {
			got = append(got, strings.TrimPrefix(r.Unit, "under "))
		}
		if strings.Join(got, ",") != want || len(got) == 0 {
			t.Errorf("leave_alone %q: recovered %q, want %q", leaveAlone, got, want)
		}
	}
}

func TestMemoryStaysFlatAsUnitsAndSessionsComeAndGo(t *testing.T) {
	config := DefaultConfig()
	config.MaxSessions = 4
	g := newGame(t, config)
	minute := 0
	heapAfter := func(minutes int) int64 {
		for range minutes {
			minute++
			g.Units, g.log = nil, nil
			for i := range 20 {
				g.Units = append(g.Units, truck(fmt.Sprint(minute, "/", i)))
			}
			if _, err := g.dog.Watch(Call{View: View{fmt.Sprint(minute), 0, g.Player, g.view(0).Units}, Pressed: true, From: Caller{Owner: 3 + minute%3}}); err != nil {
				t.Fatal(err)
			}
			g.runTo(float64(60 * minute))
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	warm := heapAfter(20)
	grown := heapAfter(500) - warm
	if recovered := g.dog.Counters().Recovered; recovered < 10000 || grown > 100<<10 {
		t.Errorf("the heap grew by %d bytes over %d recoveries", grown, recovered)
	}
}

func TestValidateNamesEveryKey(t *testing.T) {
	var spoil func(section string, path []int, of reflect.Type)
	spoil = func(section string, path []int, of reflect.Type) {
		for field := range of.Fields() {
			config, key, index := DefaultConfig(), section+"."+field.Tag.Get("mapstructure"), slices.Concat(path, field.Index)
			switch value := reflect.ValueOf(&config).Elem().FieldByIndex(index); value.Kind() {
			case reflect.Struct:
				spoil(key, index, field.Type)
				continue
			case reflect.Bool:
				continue
			case reflect.String:
				value.SetString("STOP ATTACK")
			case reflect.Float64:
				value.SetFloat(math.NaN())
			default:
				value.SetInt(-1)
			}
			if err := config.Validate(); err == nil || !strings.HasPrefix(err.Error(), key+" ") {
				t.Errorf("%s: %v", key, err)
			}
		}
	}
	spoil("watchdog", nil, reflect.TypeFor[Config]())
	config := DefaultConfig()
	config.Shift = 20
	if err := config.Validate(); err == nil || !strings.Contains(err.Error(), "watchdog.destination_change") {
		t.Errorf("a shift as wide as a new order: %v", err)
	}
}

func TestValidateRefusesPausesThatTheScriptsWouldCutShort(t *testing.T) {
	c := DefaultConfig()
	c.Phase1Reset, c.Phase2Stop, c.Phase2Reset, c.Phase3Stop = seconds(2), seconds(2), seconds(2), seconds(2)
	c.Phase3Follow = seconds(7)
	if err := c.Validate(); err == nil || strings.Count(err.Error(), "watchdog.phase") != 5 {
		t.Errorf("got %v", err)
	}
}
