package test

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

var logMB = flag.Int("log-mb", 1000, "the size of each of BenchmarkLog's files")

// logWriter writes a made-up log, and counts its bytes.
type logWriter struct {
	out  *bufio.Writer
	size int64
	now  time.Time
}

func (w *logWriter) line(format string, values ...any) {
	count, _ := fmt.Fprintf(w.out, format+"\r\n", values...) // Flush gives the error
	w.size += int64(count)
}

// wait moves the time on, and returns its stamp.
func (w *logWriter) wait(d time.Duration) string {
	w.now = w.now.Add(d)
	return w.now.Format("15:04:05 ")
}

func (w *logWriter) header() {
	w.line("== arma2oaserver.exe\r\nCurrent time:  %s\r\nVersion 1.64.144629", w.now.Format("2006/01/02 15:04:05"))
}

// waspRun has one match of two hours. With chatter it is like a real one: about 110 lines a minute, of about 110 bytes.
func (w *logWriter) waspRun(chatter int) {
	w.header()
	w.line(`"MISSINIT: missionName=Trial, worldName=Utes, isMultiplayer=true, isServer=true"`)
	for minute := range 120 {
		w.wait(time.Minute)
		for hc := range 4 {
			w.line(`"HCSTAT|v1|HC-2:%d|fps=%d|units=%d|groups=21|who="HC-AI-Control-%[1]d"|t=%[4]d"`, hc, 40+minute%7, 90+minute, minute)
		}
		if minute%5 == 0 {
			w.line(`"SRVPERF|v1|%d|fps=%d|units=%d|groups=88|veh=54|dead=12|activeTowns=5"`, minute, 47-minute/3, 200+4*minute)
		}
		for range chatter {
			w.line(`"AICOMSTAT|v2|EVENT|WEST|%d|TEAM_FOUNDED|via=HC|template=4|class=light|cost=3100|town=Strelka|dist=2140"`, minute)
			w.line(`"[Audit] %250s"`, "a long line of figures")
			for range 5 {
				w.line("Server: Object 4:%d not found (message 132), and some more words of the engine's", minute)
			}
		}
	}
}

// serverLoads goes on with one endless match, whose fps keeps falling low.
func (w *logWriter) serverLoads() {
	for i := range 1000 {
		w.line("%sServer load: FPS %d, memory used: 2335 MB, out: 16675 Kbps, in: 553 Kbps, NG:0, G:4485, Players: 72 (L:3, R:0, B:0, G:69, D:0)", w.wait(5*time.Second), i%200/4)
	}
}

// liberationLines is like serverLoads, for a server and three HCs.
func (w *logWriter) liberationLines() {
	for i := range 1000 {
		stamp := w.wait(time.Minute)
		for _, name := range []string{"Server", "HC1", "HC2", "HC3"} {
			w.line("%s[KPLIB] [STATS] %s - FPS: %d.07 - Local groups: 5 - Local units: 19 - Active Scripts: [spawn: 4, execVM: 5]", stamp, name, i%50)
		}
	}
}

// errorRun has errors at 300 places, some of which the run before did not have.
func (w *logWriter) errorRun() {
	w.header()
	first := w.now.Minute()
	for i := range 5000 {
		stamp := w.wait(time.Second)
		w.line("%sError in expression <_unit = _this select 0;\r\n_unit setDamage _harm>", stamp)
		w.line("%s  Error position: <_harm>", stamp)
		w.line("%s  Error Undefined variable in expression: _harm", stamp)
		w.line(`%sFile mpmissions\Trial.Utes\server\harm%d.sqf, line %d`, stamp, i%10, first+i%300)
	}
}

// BenchmarkLog reads made-up logs with the real program, beside grep.
func BenchmarkLog(b *testing.B) {
	for _, kind := range []struct {
		name string
		add  func(*logWriter)
	}{
		{"usual", func(w *logWriter) { w.waspRun(15) }},
		{"hc-figures", func(w *logWriter) { w.waspRun(0) }},
		{"server-figures", (*logWriter).serverLoads},
		{"all-figures", (*logWriter).liberationLines},
		{"errors", (*logWriter).errorRun},
	} {
		b.Run(kind.name, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "server.RPT"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			w := &logWriter{out: bufio.NewWriter(file), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
			for w.size < int64(*logMB)*1e6 {
				kind.add(w)
			}
			// Otherwise the first to be timed shares the machine with the writing of the file.
			if err := errors.Join(w.out.Flush(), file.Sync()); err != nil {
				b.Fatal(err)
			}
			measureReading(b, w.size, agenttest.Program(b), "report", "--json", file.Name())
			measureReading(b, w.size, testkit.Need(b, "grep"), "-c", "-e", "fps=", "-e", "FPS", "-e", "Error in", file.Name())
		})
	}
}

func measureReading(b *testing.B, size int64, program string, arguments ...string) {
	b.Run(filepath.Base(program), func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			cmd := exec.Command(program, arguments...)
			cmd.Stdout = io.Discard // through a pipe: grep stops at the first hit if its output is /dev/null
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			b.ReportMetric(float64(size)/1e6/cpu.Seconds(), "MB/CPU-s")
		}
	})
}
