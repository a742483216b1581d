package bridge

import (
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"testing"

	"hcd/internal/protocol/literal"
	"hcd/internal/testkit"
	"hcd/internal/testkit/watchcase"
	"hcd/watchdog"
)

func dialWatchdog(t testing.TB) testkit.Game {
	return testkit.Dial(t, serve(t, &Server{Watchdog: watchdog.New(watchdog.DefaultConfig())}))
}

func TestWatchCases(t *testing.T) {
	game := dialWatchdog(t)
	for _, c := range watchcase.All() {
		t.Run(c.Name, func(t *testing.T) {
			var got watchcase.Transcript
			c.Play(func(time float64, pressed bool) float64 {
				return got.Record(time, ask(t, game, c.Request(time, pressed)))
			})
			if err := c.Check(got); err != nil {
				t.Error(err)
			}
		})
	}
}

// ask makes a call that must succeed.
func ask(t testing.TB, game testkit.Game, request string) []any {
	t.Helper()
	text := game.Call(request)
	reply, err := literal.Parse(text)
	if err != nil || reply[0] != "ok" || len(text) >= maxReply {
		t.Fatalf("%.100s: got %d bytes: %.200s", request, len(text), text)
	}
	return reply
}

const leader = `[true,true,""]`

// stuckTruck is an entry with everything but its position and destination in order.
func stuckTruck(id, position, destination string) string {
	name := string(literal.Append(nil, id))
	return fmt.Sprintf(`[%s,true,false,%s,true,true,true,true,"MOVE",%s,%s,false]`, name, name, position, destination)
}

// playGroup plays a group that never changes.
func playGroup(t *testing.T, game testkit.Game, c watchcase.Case, units []string) watchcase.Transcript {
	var got watchcase.Transcript
	c.Play(func(time float64, pressed bool) float64 {
		request := fmt.Sprintf(`["watch",%q,%.6g,%t,%s,[%s]]`, t.Name(), time, pressed, leader, strings.Join(units, ","))
		return got.Record(time, ask(t, game, request))
	})
	return got
}

func TestWatchServesAFullGroupWithinTheReplyLimit(t *testing.T) {
	for name, pad := range map[string]string{"short ids": "", "longest ids": strings.Repeat(`"`, literal.MaxText-3)} {
		t.Run(name, func(t *testing.T) {
			var units []string
			for i := range 140 {
				units = append(units, strings.Replace(stuckTruck("id", "[1000,1000,0]", "[12345.6,12345.6,-0.00123456]"),
					`"id"`, string(literal.Append(nil, pad+strconv.Itoa(i))), 1))
			}
			c := watchcase.Case{Until: 94, Manual: []float64{5}} // three phases by hand, then two by a pass
			alone := playGroup(t, dialWatchdog(t), c, units[:1]).Orders[pad+"0"]
			got := playGroup(t, dialWatchdog(t), c, units)
			if len(alone) != 30+17 || len(got.Orders) != len(units) {
				t.Fatalf("one unit got %d orders; of the group, %d units got any", len(alone), len(got.Orders))
			}
			for id, orders := range got.Orders {
				if len(orders) != len(alone) {
					t.Fatalf("unit %s got %d orders, want %d", id, len(orders), len(alone))
				}
				for i, order := range orders {
					if order.Name != alone[i].Name || math.Abs(order.Time-alone[i].Time) > 1e-6 {
						t.Fatalf("unit %s got %v, want %v", id, order, alone[i])
					}
				}
			}
			if failed := strings.Count(fmt.Sprint(got.Notices), "failed"); failed != 2*len(units) {
				t.Errorf("%d failed notices", failed)
			}
		})
	}
}

func TestWatchBadEntryCostsOnlyThatUnit(t *testing.T) {
	const here, there = "[1000,1000,0]", "[1500,1000,0]"
	units := []string{stuckTruck("good", here, there)}
	for i, destination := range []string{
		"[0,0,1e+009]", "[1.#INF,5,0]", "[5,-1.#IND,0]", "[5,5,1.#QNAN]", "[5,5,1e+300]", "[scalar,5,0]",
		"[<null>,5]", "any", "<NULL-object>", `"there"`, "7", "[]", "[[5,5,0]]", "true",
	} {
		units = append(units, stuckTruck(fmt.Sprint("d", i), here, destination))
	}
	watched := len(units)
	units = append(units, "7", "<null>", "[]", `["short",true]`,
		stuckTruck("lost", "[-1.#IND,0,0]", there), stuckTruck("far", "[1e+038,0,0]", there),
		stuckTruck("", here, there), stuckTruck("good", here, "[9,9,0]"), stuckTruck(strings.Repeat("x", 3000), here, there),
		strings.Replace(stuckTruck("odd", here, there), "true", "1", 1))

	got := playGroup(t, dialWatchdog(t), watchcase.Case{Until: 90}, units)
	if len(got.Orders) != 1 || len(got.Orders["good"]) != 17 {
		t.Errorf("orders: %v", got.Orders)
	}
	if pass, want := fmt.Sprint(got.Notices[3].Value), fmt.Sprint([]int{len(units) + 1, watched, 1}); pass != want {
		t.Errorf("pass %s, want %s", pass, want)
	}
}

func TestWatchRefusals(t *testing.T) {
	game := dialWatchdog(t)
	crowd := strings.Repeat("[],", 512) + "[]"
	for request, want := range map[string]string{
		`["watch","s",0,false,[true,true,""]]`:                                   `"arguments","watch takes [session time pressed player units], and units is missing"`,
		`["watch",7,0,false,[true,true,""],[]]`:                                  `"arguments","watch: session must be a string, not 7"`,
		`["watch","s",1.#INF,false,[true,true,""],[]]`:                           `"arguments","watch: time must be a finite number`,
		`["watch","s",-1,false,[true,true,""],[]]`:                               `"arguments","watch: time must be a time in seconds`,
		`["watch","s",1e+030,false,[true,true,""],[]]`:                           `"arguments","watch: time must be a time in seconds`,
		`["watch","s",0,1,[true,true,""],[]]`:                                    `"arguments","watch: pressed must be true or false, not 1"`,
		`["watch","s",0,false,[true,true],[]]`:                                   `"arguments","watch: the player's field vehicle is missing"`,
		`["watch","s",0,false,[true,any,""],[]]`:                                 `"arguments","watch: the player's field leader must be true or false`,
		`["watch","s",0,false,[true,true,""],"all"]`:                             `"arguments","watch: units must be an array`,
		`["watch","s",0,false,[true,true,""],[` + crowd + `]]`:                   `"limit","watch: the group has 513 units; the limit is 512 (watchdog.max_units)"`,
		`["watch","` + strings.Repeat("s", 129) + `",0,false,[true,true,""],[]]`: `"limit","watch: the session's name has 129 bytes`,
		`["diagnose","s",0,[true,true,""],[],-1]`:                                `"arguments","diagnose: from must be a whole number`,
		`["diagnose","s",0,[true,true,""],[],"x"]`:                               `"arguments","diagnose: from must be a whole number`,
		`["diagnose","s",0,[true,true,""],[` + crowd + `]]`:                      `"limit"`,
	} {
		if got := game.Call(request); !strings.HasPrefix(got, `["error",`+want) {
			t.Errorf("%.60s: got %s, want %s", request, got, want)
		}
	}
	// Had any refusal started the session, the wait would be 25.
	if got := game.Call(`["watch","s",10,false,[true,true,"",1],[],"more"]`); got != `["ok",35,[],[]]` {
		t.Errorf("got %s", got)
	}
}

func TestManualRecoveryOfANonLocalUnitWarns(t *testing.T) {
	var log strings.Builder
	game := client{server: &Server{Watchdog: watchdog.New(watchdog.DefaultConfig()), Log: slog.New(slog.NewTextHandler(&log, nil))}}
	remote := `["remote",true,false,"",false,false,false,true,"MOVE",[1000,1000,0],[1500,1000,0],false]`
	reply := game.answer(nil, `["watch","s",0,true,`+leader+`,[`+remote+`,`+stuckTruck("own", "[1,1]", "[99,99]")+`]]`)
	if !strings.Contains(string(reply), `["disableAI","FSM",["remote","own"]]`) {
		t.Errorf("reply: %s", reply)
	}
	if !strings.Contains(log.String(), "level=WARN") || !strings.Contains(log.String(), "units=[remote]") {
		t.Errorf("log: %s", &log)
	}
}

func TestDiagnoseComesInPages(t *testing.T) {
	game := dialWatchdog(t)
	var units []string
	for i := range 140 {
		units = append(units, stuckTruck(fmt.Sprint("unit ", i), "[1000,1000,0]", "[1500,1000,0]"))
	}
	units = append(units, `["odd",1]`)
	playGroup(t, game, watchcase.Case{Until: 100}, units)

	request := fmt.Sprintf(`["diagnose",%q,100,%s,[%s]`, t.Name(), leader, strings.Join(units, ","))
	reply := ask(t, game, request+"]")
	lines := reply[1].([]any)
	for reply[2] != 0.0 {
		reply = ask(t, game, fmt.Sprintf("%s,%v]", request, reply[2]))
		lines = append(lines, reply[1].([]any)...)
	}
	if len(lines) != 1+141+10 {
		t.Fatalf("%d lines", len(lines))
	}
	for i, want := range map[int]string{
		0:   `["","watching 140 of 141 units; next pass in 10 s"]`,
		140: `["unit 139","has stood for 20 s; recovery is due in 100 s, after its cooldown"]`,
		141: `["odd","not watched: its entry cannot be read: field alive must be true or false, not 1"]`,
		142: `["unit 139","automatic recovery 20 s ago at [1000, 1000], phase 2: failed"]`,
	} {
		if got := string(literal.Append(nil, lines[i])); got != want {
			t.Errorf("line %d: got %s, want %s", i, got, want)
		}
	}
	if got := game.Call(request + ",1e+009]"); got != `["ok",[],0]` {
		t.Errorf("past the end: %s", got)
	}
}

// BenchmarkWatch times a call with a pass in it, beside a ping on the same connection.
func BenchmarkWatch(b *testing.B) {
	game := dialWatchdog(b)
	b.Run("ping", func(b *testing.B) {
		for b.Loop() {
			game.Call(`["ping"]`)
		}
	})
	for _, size := range []int{12, 140} {
		var units []string
		for i := range size {
			units = append(units, stuckTruck(strconv.Itoa(i), "[1000,1000,0]", "[1010,1000,0]"))
		}
		group := strings.Join(units, ",")
		b.Run(fmt.Sprint(size, " units"), func(b *testing.B) {
			for time := 0; b.Loop(); time += 15 {
				game.Call(fmt.Sprintf(`["watch","s",%d,false,%s,[%s]]`, time, leader, group))
			}
		})
	}
}
