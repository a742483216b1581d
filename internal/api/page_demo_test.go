package api_test

import (
	"bufio"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"hcd/internal/testkit/browser"
)

var demo = flag.String("demo", "", "watch `hcd demo` in a browser for some minutes, and write the page's picture to this file")

func TestDemoFeedsThePage(t *testing.T) {
	if *demo == "" {
		t.Skip("it takes minutes, so it runs only with -demo")
	}
	b := browser.Chromium(t)
	program := filepath.Join(t.TempDir(), "hcd.exe")
	if output, err := exec.Command("go", "build", "-o", program, "hcd/cmd/hcd").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	cmd := exec.Command(program, "demo", "--duration", "16m")
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}()
	lines := bufio.NewScanner(output)
	await := func(pattern string) string {
		for wanted := regexp.MustCompile(pattern); lines.Scan(); {
			if found := wanted.FindStringSubmatch(lines.Text()); found != nil {
				return found[len(found)-1]
			}
		}
		t.Fatal("the demo never said", pattern)
		return ""
	}
	address := await(`charlie .*(http://\S+)`)
	await("The leader dies")

	page := tab{b.Tab(t, desktop, 740), t, desktop}
	page.Open(address)
	page.Shows("Work in this match", "HC-1 live")
	if err := os.WriteFile(*demo, page.Picture(), 0o644); err != nil {
		t.Error(err)
	}
	for _, width := range []int{desktop, phone} {
		pageTest{"demo", func(_ *testing.T, page tab) {
			page.Open(address + "/#/map")
			page.Shows("Map of Demo Island", "Midvale", "episodes")
			page.fits()
		}}.at(t, b, width)
	}
}
