package bridge

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"hcd/internal/protocol/literal"
)

// plainData is all that a reply may consist of. It owes nothing to the parser.
var plainData = regexp.MustCompile(`^(?:[\[\],]|true|false|-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?|"[^"\x00-\x1f]*")+$`)

// FuzzConversation sends lines to one node, with some seconds between them.
func FuzzConversation(f *testing.F) {
	f.Add(`["roster","m1",[[4,"HC-1",true],[5,"""B""",true],[any,"C",true]]]
["beat","m1",4,1,46,[["g1",8],["g2",1.#INF]],0.5]
["pick","m1","town","Elektro",[8,0,14]]
["relay","m1",5,1e+006,9,[["g3",2]]]
["peek","m1","static","",[1]]
["pick","m2""];call x;[""","town","",[8]]
["ping"]`)
	truck := stuckTruck("u1", "[100,100,0]", "[900,900,0]")
	f.Add(`["watch","s",0,false,[true,true,""],[` + truck + `]]
["watch","s",35,true,[true,true,""],[` + truck + `]]
["watch","s",38,false,[true,true,""],[` + truck + `]]
["diagnose","s",40,[true,true,""],[` + truck + `],0]`)
	f.Add(`["roster","m1",[[4,"HC-1",true]]]
["standing","m1",4,0,[],3]
["standing","m1",4,70,[["g1",[100,100,0],[900,900,0],false,"Ural","MOVE","DoNotPlan",true,[101,100,0]]],2]
["standing","m1",4,100,[["g1",[100,100,0],[900,900,0],false,"Ural","","DoNotPlan",true,[100,100,0]]],2]
["relay","m1",4,1,50,[],0,[],[130,[],3]]
["briefing"]
` + accountOf(`["u1",4,[100,100,0],"manual",1,"running","",false]`) + `
["for-player",9,"Ann",["watch","s",101,true,[true,true,""],[` + truck + `]]]`)

	f.Fuzz(func(t *testing.T, lines string) {
		fleet := newLoneFleet()
		game := client{server: watchingServer(fleet)}
		defer game.hangUp()
		for line := range strings.SplitSeq(lines, "\n") {
			fleet.clock.Advance(4 * time.Second)
			before := fleet.view()
			reply := string(game.answer(nil, line))
			values, err := literal.Parse(reply)
			if err != nil || len(reply) >= maxReply || !plainData.MatchString(reply) {
				t.Fatalf("%q got %q, which is not plain data (%v)", line, reply, err)
			}
			after := fleet.view()
			if values[0] == "error" && !reflect.DeepEqual(before, after) {
				t.Fatalf("%q got %s, and yet changed the match", line, reply)
			}
			if _, err := json.Marshal(after); err != nil {
				t.Fatalf("after %q, the status cannot be shown: %v", line, err)
			}
		}
	})
}
