package test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

var logMB = flag.Int("log-mb", 1000, "the size of BenchmarkLog's file")

// BenchmarkLog reads a made-up log of many matches with the real program, beside grep.
// Like a real log, it has about 110 lines a minute, of about 110 bytes.
func BenchmarkLog(b *testing.B) {
	match := bytes.NewBufferString("\"MISSINIT: missionName=Trial, worldName=Utes, isMultiplayer=true, isServer=true\"\r\n")
	for minute := range 120 {
		line := func(format string, values ...any) { fmt.Fprintf(match, format+"\r\n", values...) }
		for hc := range 4 {
			line(`"HCSTAT|v1|HC-2:%d|fps=%d|units=%d|groups=21|who="HC-AI-Control-%[1]d"|t=%[4]d"`, hc, 40+minute%7, 90+minute, minute)
		}
		if minute%5 == 0 {
			line(`"SRVPERF|v1|%d|fps=%d|units=%d|groups=88|veh=54|dead=12|activeTowns=5"`, minute, 47-minute/3, 200+4*minute)
		}
		for range 15 {
			line(`"AICOMSTAT|v2|EVENT|WEST|%d|TEAM_FOUNDED|via=HC|template=4|class=light|cost=3100|town=Strelka|dist=2140"`, minute)
			line(`"[Audit] %250s"`, "a long line of figures")
			for range 5 {
				line("Server: Object 4:%d not found (message 132), and some more words of the engine's", minute)
			}
		}
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "server.RPT"))
	var size int64
	for ; err == nil && size < int64(*logMB)*1e6; size += int64(match.Len()) {
		_, err = file.Write(match.Bytes())
	}
	if err != nil || file.Sync() != nil || file.Close() != nil {
		b.Fatal("cannot write the log: ", err)
	}
	for _, command := range [][]string{{agenttest.Program(b), "report", "--json"}, {testkit.Need(b, "grep"), "-c", "HCSTAT"}} {
		b.Run(filepath.Base(command[0]), func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				// grep stops at the first hit if its output goes nowhere.
				cmd := exec.Command(command[0], append(command[1:], file.Name())...)
				if _, err := cmd.Output(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
				b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "CPU-s")
			}
		})
	}
}
