package priority

import (
	"os"
	"strconv"
	"syscall"
	"testing"

	"hcd/internal/testkit"
)

func TestRaiseReachesEveryThreadUnlessAPriorityWasChosen(t *testing.T) {
	if os.Geteuid() != 0 {
		testkit.Skip(t, "only root may raise a priority")
	}
	eachThread := func(do func(id int)) {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			t.Fatal(err)
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			do(id)
		}
	}
	for _, c := range []struct{ before, want int }{{0, -10}, {5, 5}, {-15, -15}} {
		for range 2 { // A thread may start during the first round.
			eachThread(func(id int) { _ = syscall.Setpriority(syscall.PRIO_PROCESS, id, c.before) })
		}
		if err := Raise(); err != nil {
			t.Fatal(err)
		}
		eachThread(func(id int) {
			if got, err := syscall.Getpriority(syscall.PRIO_PROCESS, id); err == nil && normal-got != c.want {
				t.Errorf("from nice %d, thread %d went to %d, want %d", c.before, id, normal-got, c.want)
			}
		})
	}
}
