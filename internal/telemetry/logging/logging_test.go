package logging

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"hcd/internal/testkit"
)

func open(t *testing.T, config Config, console io.Writer) *Log {
	t.Helper()
	log, err := Open(config, console)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestFrozenConsoleHoldsNobody(t *testing.T) {
	config := DefaultConfig()
	config.File = filepath.Join(t.TempDir(), "logs", "hcd.log")
	screen, console := io.Pipe()
	log := open(t, config, console)
	const lines = 2 * backlog
	for range lines {
		log.Info("line")
	}
	testkit.Eventually(t, "the file is written all the same", func() bool {
		text, _ := os.ReadFile(config.File)
		return strings.Count(string(text), "msg=line") >= backlog
	})

	go func() {
		log.Close()
		<-log.outputs[0].stopped
		console.Close()
	}()
	shown, _ := io.ReadAll(screen)
	notice := regexp.MustCompile(`were lost.* lines=(\d+)`).FindSubmatch(shown)
	if notice == nil {
		t.Fatal("the loss is not told")
	}
	if lost, _ := strconv.Atoi(string(notice[1])); lost+strings.Count(string(shown), "msg=line") != lines {
		t.Errorf("%d lost lines do not make up the %d", lost, lines)
	}
}

func TestCloseGivesUpOnAFrozenConsole(t *testing.T) {
	t.Parallel()
	config := DefaultConfig()
	config.File = filepath.Join(t.TempDir(), "hcd.log")
	screen, console := io.Pipe()
	defer screen.Close()
	log := open(t, config, console)
	log.Info("last words")
	log.Close()
	if text, _ := os.ReadFile(config.File); !strings.Contains(string(text), "last words") {
		t.Errorf("the file holds %q", text)
	}
}

func TestNamesStayText(t *testing.T) {
	var console strings.Builder
	log := open(t, DefaultConfig(), &console)
	const name = "HC\x1b[2J\nlevel=ERROR \u202e\u009b\xff"
	log.Info(name+" joined", "name", name)
	log.Debug("below the level")
	log.Close()
	if !regexp.MustCompile(`^[ -~]+\n$`).MatchString(console.String()) {
		t.Errorf("want one printable line, got %q", console.String())
	}
}

func TestFileIsRotated(t *testing.T) {
	dir := t.TempDir()
	log := open(t, Config{Level: "info", File: filepath.Join(dir, "hcd.log"), MaxSizeMB: 1, Keep: 1}, io.Discard)
	for range 15 {
		log.Info(strings.Repeat("x", 100_000))
	}
	testkit.Eventually(t, "there is an old file beside the new one", func() bool {
		files, _ := os.ReadDir(dir)
		return len(files) == 2
	})
	log.Close()
}

func TestUnwritableFileStopsTheStart(t *testing.T) {
	if _, err := Open(Config{File: t.TempDir()}, io.Discard); err == nil || !strings.Contains(err.Error(), "log.file") {
		t.Errorf("got %v", err)
	}
}
