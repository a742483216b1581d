package watchcase

import "testing"

func TestCheckFindsEachKindOfDifference(t *testing.T) {
	const stuckForGood, firstMove, shiftedMove = 0, 8, 16
	for name, spoil := range map[string]func(*Transcript){
		"late order":    func(got *Transcript) { got.Orders["1"][0].Time += 0.1 },
		"wrong order":   func(got *Transcript) { got.Orders["1"][0].Value = "FSM" },
		"missing order": func(got *Transcript) { got.Orders["1"] = got.Orders["1"][:firstMove] },
		"other unit":    func(got *Transcript) { got.Order(80, "2", "doStop", "") },
		"wrong place":   func(got *Transcript) { got.Orders["1"][firstMove].Value = []any{1501.0, 1000.0, 0.0} },
		"wide shift":    func(got *Transcript) { got.Orders["1"][shiftedMove].Value = []any{1505.0, 1000.0, 0.0} },
		"extra notice":  func(got *Transcript) { got.Notice(85, "recovered", "1") },
		"lost notice":   func(got *Transcript) { got.Notices = got.Notices[1:] },
	} {
		want, got := All()[stuckForGood], All()[stuckForGood].Transcript
		got.Notice(89.5, "failed", "1")
		if err := want.Check(got); err != nil {
			t.Fatal(err)
		}
		spoil(&got)
		if want.Check(got) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
