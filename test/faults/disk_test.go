//go:build linux

package faults

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hcd/internal/testkit"
)

// lasting reports whether a problem should end with the fault. A lone node goes
// on saying that its store was damaged, since nothing can bring back what was
// lost. So does any node of its history, which it also saves too seldom to wait for.
func lasting(problem string) bool {
	return !strings.Contains(problem, "still intact") && !strings.HasPrefix(problem, "the history ")
}

// hang makes each sync of the agent's wait, until release is called.
func (h *host) hang() (release func()) {
	tracer := exec.Command(testkit.Need(h.t, "strace"), "-f", "-o", os.DevNull, "-e", "trace=fsync,fdatasync",
		"-e", "inject=fsync,fdatasync:delay_enter=600s", "-p", strconv.Itoa(h.agent.Process.Pid))
	said, err := tracer.StderrPipe()
	must(h.t, err)
	must(h.t, tracer.Start())
	if first, _ := bufio.NewReader(said).ReadString('\n'); !strings.Contains(first, "attached") {
		h.t.Fatal(first)
	}
	return func() {
		_ = tracer.Process.Kill()
		_ = tracer.Wait()
	}
}

func (f *fleet) hangDisks() {
	for _, h := range f.victims(len(f.hosts)) {
		defer h.hang()()
	}
	f.hold()
}

// newDisk returns a folder that is a small file system of its own.
func newDisk(t *testing.T) string {
	disk := t.TempDir()
	must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=96m"))
	t.Cleanup(func() { must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	return disk
}

// fill takes all the room on the disk, and what is freed later, until free is called.
func fill(t *testing.T, disk string) (free func()) {
	filler, err := os.Create(filepath.Join(disk, "filler"))
	must(t, err)
	grow := func() {
		for block := make([]byte, 1<<20); err == nil; {
			_, err = filler.Write(block)
		}
		err = nil
	}
	grow()
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(200 * time.Millisecond):
				grow()
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
		must(t, errors.Join(filler.Close(), os.Remove(filler.Name())))
	}
}

func (f *fleet) awaitComplaint(h *host, about string) {
	f.await(checkNamed, time.Now().Add(namedWithin), func() error {
		status, err := h.status()
		if err == nil && !strings.Contains(fmt.Sprint(status.Problems), about) {
			err = fmt.Errorf("%s has the problems %q", h, status.Problems)
		}
		return err
	})
}

func (f *fleet) fillDisks() {
	victims := f.victims(len(f.hosts))
	for _, h := range victims {
		defer fill(f.t, h.disk)()
	}
	if f.random.IntN(2) == 0 {
		f.note("restarting %s on its full disk", victims[0])
		stop(syscall.SIGKILL, victims[0])
		start(victims[0])
	}
	f.hold()
	for _, h := range victims {
		f.awaitComplaint(h, "disk")
	}
}

func (f *fleet) truncateStore() {
	f.ruin(func(h *host) {
		path := filepath.Join(h.dataDir(), "raft.db")
		info, err := os.Stat(path)
		must(f.t, err)
		// Bolt grows its file ahead of need, so a cut near the end would often take nothing.
		size := int64(f.random.Float64() * float64(info.Size()/2))
		f.note("cutting raft.db from %d to %d bytes", info.Size(), size)
		must(f.t, os.Truncate(path, size))
	})
}

// damageStore writes noise over parts of the store, and of some other files.
func (f *fleet) damageStore() {
	f.ruin(func(h *host) {
		for i, pattern := range []string{"raft.db", "checkpoint.json", "snapshots/*/state.bin"} {
			// The only voter of a fleet has one spare copy of the settings: its checkpoint.
			if spared := f.random.IntN(2) == 0; i > 0 && (spared || len(f.hosts) < 3) {
				continue
			}
			paths, _ := filepath.Glob(filepath.Join(h.dataDir(), pattern))
			for _, path := range paths {
				f.scribble(path)
			}
		}
	})
}

// rotStore damages the store under a running agent. The agent may never read
// those pages again, so it is restarted afterwards.
func (f *fleet) rotStore() {
	h := f.victims(1)[0]
	f.scribble(filepath.Join(h.dataDir(), "raft.db"))
	f.hold()
	stop(syscall.SIGKILL, h)
	start(h)
}

func (f *fleet) scribble(path string) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(f.t, err)
	defer file.Close()
	info, err := file.Stat()
	must(f.t, err)
	spots, length := 1+f.random.IntN(16), []int{1, 64, 4096}[f.random.IntN(3)]
	f.note("damaging %s in %d spots of %d bytes", filepath.Base(path), spots, length)
	for range spots {
		at, spot := int64(f.random.Float64()*float64(info.Size())), make([]byte, length)
		read, _ := file.ReadAt(spot, at) // short at the end of the file
		for i := range spot {
			spot[i] ^= byte(1 + f.random.Uint32()%7)
		}
		_, err := file.WriteAt(spot[:read], at)
		must(f.t, err)
	}
}

func (f *fleet) wipe() {
	if len(f.hosts) > 1 {
		f.ruin(func(h *host) { must(f.t, os.RemoveAll(h.dataDir())) })
		return
	}
	// With its only node goes the fleet, and the operator founds another.
	f.history.desk.Lock()
	defer f.history.desk.Unlock()
	h := f.hosts[0]
	stop(syscall.SIGKILL, h)
	must(f.t, os.RemoveAll(h.dataDir()))
	f.hold()
	f.checkHistory()
	f.found(h)
	start(h)
}

// ruin harms the data of as many stopped nodes as the fleet can spare.
func (f *fleet) ruin(harm func(*host)) {
	victims, signal := f.victims(max(1, (len(f.hosts)-1)/2)), syscall.SIGKILL
	soleVoter := len(f.hosts) < 3 && slices.Contains(victims, f.leader())
	if soleVoter {
		// It acknowledges a write that it alone has, so none may be on its way.
		f.history.desk.Lock()
		defer f.history.desk.Unlock()
		f.await(checkAgreed, time.Now().Add(healWithin), f.sameSettings)
		signal = syscall.SIGTERM
	}
	stop(signal, victims...)
	for _, h := range victims {
		harm(h)
	}
	f.hold()
	start(victims...)
	if soleVoter && len(f.hosts) == 2 {
		f.recoverIfLost(victims[0])
	}
}

// recoverIfLost follows the runbook when a fleet of two has lost its voter's data.
func (f *fleet) recoverIfLost(voter *host) {
	status, err := voter.status()
	must(f.t, err)
	for _, node := range status.Nodes {
		if node.Voter {
			return
		}
	}
	survivor := f.besides(voter)[0]
	f.note("recovering from %s", survivor)
	stop(syscall.SIGTERM, survivor)
	survivor.run(survivor.command("recover"))
	start(survivor)
}
