package test

import (
	"testing"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func TestClassicAnswersAsTheMissionsCallersAct(t *testing.T) {
	t.Parallel()
	node := agenttest.NewProcess(t, "alpha")
	node.Flags = []string{"--config", "../configs/classic.yaml"}
	game := testkit.Dial(t, node.Start().Bridge)
	for _, step := range [][2]string{
		{`["roster","m1",[]]`, `["ok"]`},
		{`["pick","m1","town","",[8]]`, `["none","drop"]`},
		{`["pick","m1","static","",[1]]`, `["none","skip"]`},
		{`["pick","m1","team","",[10]]`, `["none","first-live"]`},
		{`["pick","m1","patrol","",[6]]`, `["none","local"]`},
		{`["pick","m1","wildcard","",[6]]`, `["none","local"]`},

		{`["roster","m1",[[4,"HC-1",true],[5,"HC-2",true]]]`, `["ok"]`},
		{`["relay","m1",4,1,45,[["g1",100]]]`, `["ok"]`},
		{`["relay","m1",5,1,45,[]]`, `["ok"]`},
		// A town goes round from the lightest HC, however heavy the others are.
		{`["pick","m1","town","",[8,8,8]]`, `["ok",[5,4,5]]`},
		{`["pick","m1","static","",[1,1]]`, `["ok",[5,5]]`},
	} {
		if got := game.Call(step[0]); got != step[1] {
			t.Errorf("%s got %s, want %s", step[0], got, step[1])
		}
	}
}
