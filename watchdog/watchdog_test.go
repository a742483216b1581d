package watchdog

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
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

func TestNewSessionsDisplaceOnlyTheQuietOnes(t *testing.T) {
	config := DefaultConfig()
	config.MaxSessions = 3
	g := newGame(t, config, soldier("a"))
	for mission := range 100 {
		g.runTo(float64(mission))
		g.call(seconds(float64(mission)), false)
		other := View{Session: fmt.Sprint("mission ", mission)}
		if reply, err := g.dog.Watch(Call{View: other}); err != nil || reply.Wait != 35*time.Second {
			t.Fatalf("%s: %+v, %v", other.Session, reply, err)
		}
	}
	g.expect(started, "80")
	if all := g.dog.Sessions(); len(all) != 3 || all[0].Session != "mission 99" {
		t.Errorf("sessions: %+v", all)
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
			if _, err := g.dog.Watch(Call{View: View{fmt.Sprint(minute), 0, g.Player, g.view(0).Units}, Pressed: true}); err != nil {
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
	for field := range reflect.TypeFor[Config]().Fields() {
		config := DefaultConfig()
		if value := reflect.ValueOf(&config).Elem().FieldByIndex(field.Index); value.CanInt() {
			value.SetInt(-1)
		} else {
			value.SetFloat(math.NaN())
		}
		key := "watchdog." + field.Tag.Get("mapstructure") + " "
		if err := config.Validate(); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%s: %v", key, err)
		}
	}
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
