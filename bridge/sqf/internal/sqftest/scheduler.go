package sqftest

import (
	"iter"
	"slices"
	"strings"
)

func (t *thread) spawn(c *code, argument any) *thread {
	scriptLimit.check(len(t.scripts))
	script := t.newThread()
	if t.world.OnCreate != nil {
		script.startedBy = t.trail()
	}
	script.resume, script.stop = iter.Pull(func(yield func(struct{}) bool) {
		script.yield = yield
		script.report(func() { script.call(c, this(argument)) })
		script.done = true
	})
	t.scripts = append(t.scripts, script)
	return script
}

// trail returns the files whose code has led here, each once, in the order in which they first did.
func (t *thread) trail() []string {
	files := slices.Clone(t.startedBy)
	for _, caller := range append(slices.Clone(t.callers), t.at) {
		if !slices.Contains(files, caller.file) {
			files = append(files, caller.file)
		}
	}
	return files
}

// runScripts gives the scripts their turns: one that has run goes to the back of the queue.
func (m *Machine) runScripts() {
	if m.world.frame%max(1, frames(m.Turn)) != 0 {
		return
	}
	now := m.world.Time()
	m.allowance = m.Budget
	for range len(m.scripts) {
		if m.Turn > 0 {
			m.allowance = m.Budget
		}
		if m.allowance <= 0 {
			break
		}
		script := m.scripts[0]
		if !script.done && script.wake <= now+1e-6 {
			script.resume()
		}
		m.scripts = m.scripts[1:]
		if !script.done {
			m.scripts = append(m.scripts, script)
		}
	}
}

// step counts a command. The scheduler may pause a script before any command.
func (t *thread) step() {
	t.Commands++
	if t.yield == nil {
		return
	}
	if t.allowance <= 0 && !t.isMissionsSend() {
		t.suspend(0)
	}
	t.allowance--
}

// isMissionsSend says whether a real mission is about to send a variable that it has just set. After a pause
// here, another of its scripts could overwrite the message: a loss of the mission's own, which a test would lay to hcd.
func (t *thread) isMissionsSend() bool {
	return t.tolerates(t.at.place) && strings.HasPrefix(t.at.name, "publicvariable")
}

func (t *thread) suspend(seconds float64) {
	if t.yield == nil {
		t.fail("%s: suspending is not allowed outside the scheduler", t.at.name)
	}
	t.blocks = 0
	t.wake = t.world.Time() + seconds
	if t.done || !t.yield(struct{}{}) {
		panic(terminated{})
	}
}

func init() {
	unary("execVM", func(t *thread, file string) any { return t.spawn(t.compile(t.load(file)), nil) })
	binary("execVM", func(t *thread, argument any, file string) any { return t.spawn(t.compile(t.load(file)), argument) })
	binary("spawn", func(t *thread, argument any, c *code) any { return t.spawn(c, argument) })
	unary("scriptDone", func(_ *thread, script *thread) any { return script.done })
	unary("terminate", func(t *thread, script *thread) any {
		script.done = true
		// A script that ends itself runs on until it next pauses.
		if script != t {
			script.stop()
		}
		return nil
	})
	unary("sleep uiSleep", func(t *thread, seconds float32) any { t.suspend(float64(seconds)); return nil })
	unary("waitUntil", func(t *thread, condition *code) any {
		for !t.holds(condition) {
			t.suspend(0)
		}
		return nil
	})
}
