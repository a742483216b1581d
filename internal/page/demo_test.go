package page_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hcd/internal/testkit/agenttest"
	"hcd/internal/testkit/browser"
)

var demoPicture = flag.String("demo", "", "watch `hcd demo` for four minutes, and write the README's picture to this file")

func TestMain(m *testing.M) { agenttest.Main(m) }

func TestDemo(t *testing.T) {
	if *demoPicture == "" {
		t.Skip("it takes minutes, so it runs only with -demo")
	}
	page := tab{Tab: browser.Start(t).Tab(t, browser.Screen{Width: 1280, Height: 800}), t: t}
	demo := startDemo(t)
	page.Open(demo.await(`http://\S+`))
	demo.await("ALL CLEAR")
	page.Shows("All is well", "Frames a second", "Events")

	// The crash comes unannounced, so the last picture that was ready before it is kept.
	var picture []byte
	for {
		next := page.pictureAbove(`[data-key="Events"]`)
		if strings.Contains(demo.output(), "The game server crashes") {
			break
		}
		picture = next
		demo.pause(3 * time.Second)
	}
	if picture == nil {
		t.Fatal("the game server crashed before a picture was ready")
	}
	if err := os.WriteFile(*demoPicture, picture, 0o644); err != nil {
		t.Fatal(err)
	}

	demo.await(`(?s)The game server crashes.*the status says`)
	page.Shows("All is well", "Game server running", "Live HCs 3 of 3")
	page.pressText("Week")
	page.Shows("Server crashes 1")
}

// pictureAbove returns a PNG of the page, down to an element.
func (p tab) pictureAbove(selector string) []byte {
	p.t.Helper()
	whole, err := png.Decode(bytes.NewReader(p.Picture()))
	if err != nil {
		p.t.Fatal(err)
	}
	var bottom int
	if _, err := fmt.Sscan(p.Eval(each(selector, "e.offsetTop")), &bottom); err != nil {
		p.t.Fatal(err)
	}
	top := image.NewRGBA(image.Rect(0, 0, whole.Bounds().Dx(), bottom))
	draw.Draw(top, top.Bounds(), whole, image.Point{}, draw.Src)
	var picture bytes.Buffer
	if err := png.Encode(&picture, top); err != nil {
		p.t.Fatal(err)
	}
	return picture.Bytes()
}

// demo is a running `hcd demo`.
type demo struct {
	t *testing.T
	// log is the file that it prints to.
	log   string
	ended chan struct{}
}

func startDemo(t *testing.T) demo {
	log, err := os.Create(filepath.Join(t.TempDir(), "demo.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(agenttest.Program(t), "demo", "--duration", "4m")
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	d := demo{t: t, log: log.Name(), ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(d.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // On Windows this fails, and the demo runs to its end.
		<-d.ended
	})
	return d
}

func (d demo) output() string {
	text, _ := os.ReadFile(d.log)
	return string(text)
}

func (d demo) pause(length time.Duration) {
	d.t.Helper()
	select {
	case <-time.After(length):
	case <-d.ended:
		d.t.Fatal("the demo has ended early:\n", d.output())
	}
}

// await waits until the demo has printed something that matches, and returns that.
func (d demo) await(pattern string) string {
	d.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for !wanted.MatchString(d.output()) {
		d.pause(200 * time.Millisecond)
	}
	return wanted.FindString(d.output())
}
