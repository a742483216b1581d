// Package browser drives a headless Chromium for tests, with a real mouse, fingers
// and keys. The name Host leads to loopback, and nothing else leaves the machine.
package browser

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"hcd/internal/testkit"
)

// Host is a name for 127.0.0.1 that a browser does not take for a local one.
const Host = "site.test"

// Zone is the browser's time zone. It has summer time.
const Zone = "Europe/Berlin"

// Browser is a running Chromium.
type Browser struct{ ctx context.Context }

// Start starts a browser that lasts until the test and its subtests have ended.
func Start(t testing.TB) Browser {
	program, err := exec.LookPath("chromium-headless-shell") // It is several times lighter.
	if err != nil {
		program = testkit.Need(t, "chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WSURLReadTimeout(3*time.Minute),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+Host+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeFirstTab := chromedp.NewContext(ctx)
	t.Cleanup(closeFirstTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal("Chromium did not start:", err)
	}
	return Browser{ctx}
}

// Screen is a device that a tab imitates.
type Screen struct {
	// Width and Height are in CSS pixels.
	Width, Height int64
	Touch, Dark   bool
}

// Tab is one test's tab. It fails the test if anything goes wrong, a script of the page's included.
type Tab struct {
	Screen
	t   testing.TB
	ctx context.Context
}

// Tab opens a tab in a window of its own, so that it is drawn while others are.
func (b Browser) Tab(t testing.TB, screen Screen) Tab {
	ctx, closeTab := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true), chromedp.WithListener(func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			t.Error("the page threw:", thrown.ExceptionDetails.Exception.Description)
		}
	}))
	t.Cleanup(closeTab)
	p := Tab{Screen: screen, t: t, ctx: ctx}
	var device []chromedp.EmulateViewportOption
	if screen.Touch {
		device = append(device, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	p.do(chromedp.EmulateViewport(screen.Width, screen.Height, device...))
	p.SetDark(screen.Dark)
	call(p, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: Zone})
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	return p
}

// SetDark chooses the colour scheme that the device prefers.
func (p Tab) SetDark(dark bool) {
	p.t.Helper()
	scheme := map[bool]string{false: "light", true: "dark"}[dark]
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

func (p Tab) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, action)
}

func run[T any](p Tab, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

func call[P, R any](p Tab, command cdp.Command[P, R], params P) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, command, params); err != nil {
		p.t.Fatal(err)
	}
}

// Open loads an address anew, even if only its fragment differs from the present one.
func (p Tab) Open(url string) {
	p.t.Helper()
	if p.Eval("location.href") != "about:blank" {
		p.do(chromedp.Navigate("about:blank"))
	}
	p.do(chromedp.Navigate(url))
}

// Eval returns the value of a JavaScript expression, as a string. A promise is waited for.
func (p Tab) Eval(expression string) string {
	p.t.Helper()
	return run(p, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
}

// Await waits until an expression has the wanted value.
func (p Tab) Await(expression, want string) {
	p.t.Helper()
	testkit.Await(p.t, expression, want, func() string { return p.Eval(expression) })
}

// Text returns what the page shows, with any run of spaces as one, and without direction marks.
func (p Tab) Text() string {
	p.t.Helper()
	return strings.Join(strings.Fields(p.Eval(`document.body.innerText.replace(/[\u2068\u2069]/g, "")`)), " ")
}

// Shows waits until the page shows all of the texts.
func (p Tab) Shows(texts ...string) {
	p.t.Helper()
	testkit.Await(p.t, "the page", "", func() string {
		seen := p.Text()
		if i := slices.IndexFunc(texts, func(text string) bool { return !strings.Contains(seen, text) }); i >= 0 {
			return fmt.Sprintf("no %q in: %s", texts[i], seen)
		}
		return ""
	})
}

// Picture returns the whole page as a PNG.
func (p Tab) Picture() []byte {
	p.t.Helper()
	return run(p, chromedp.FullScreenshot(100))
}
