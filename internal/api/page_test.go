package api_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/testkit/browser"
)

var pictures = flag.String("pictures", "", "write a picture of the page at the end of each of its tests into this folder")

const phone, desktop = 360, 1280

// onEveryScreen holds the tests that run in both browsers at both widths.
var onEveryScreen = []pageTest{
	{"fits", testFits},
	{"double click and keyboard", testDoubleClick},
	{"failures end", testFailureEnds},
	{"old figures and lost contact", testOldFigures},
	{"names", testNames},
}

// onTwoScreens holds those that run on a phone in one browser, and on a desktop in the other.
var onTwoScreens = []pageTest{
	{"the match's life", testMatchLife},
	{"token behind a proxy", testProxy},
	{"slow history", testSlowHistory},
	{"client node", testClientPage},
	{"another site", testAnotherSite},
	{"supervised HCs", testSupervised},
	{"matches and history", testHistory},
	{"map", testMap},
}

type pageTest struct {
	name string
	run  func(*testing.T, tab)
}

func TestPage(t *testing.T) {
	for _, kind := range []struct {
		name  string
		start func(testing.TB) *browser.Browser
		width int
	}{{"chromium", browser.Chromium, phone}, {"firefox", browser.Firefox, desktop}} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			b := kind.start(t)
			for _, test := range onEveryScreen {
				test.at(t, b, phone)
				test.at(t, b, desktop)
			}
			for _, test := range onTwoScreens {
				test.at(t, b, kind.width)
			}
		})
	}
}

func (test pageTest) at(t *testing.T, b *browser.Browser, width int) {
	t.Run(fmt.Sprint(test.name, " at ", width), func(t *testing.T) {
		page := tab{b.Tab(t, width, 740), t, width}
		defer page.picture("")
		test.run(t, page)
	})
}

type tab struct {
	browser.Tab
	t     *testing.T
	width int
}

func (p tab) visit(n *node, view string) { p.Open("http://" + n.HTTP + "/" + view) }

// shows spares the wait for the page's next round of questions.
func (p tab) shows(texts ...string) {
	p.t.Helper()
	p.Eval(`dispatchEvent(new Event("reload"))`)
	p.Shows(texts...)
}

func (p tab) lacks(texts ...string) {
	p.t.Helper()
	seen := p.Text()
	for _, text := range texts {
		if strings.Contains(seen, text) {
			p.t.Errorf("the page shows %q: %s", text, seen)
		}
	}
}

// ready waits until a press would not be taken for the second half of a double click.
func (p tab) ready() { p.t.Helper(); p.Await(`document.body.classList.contains("busy")`, "false") }

func (p tab) press(selector string) {
	p.t.Helper()
	p.ready()
	if p.width == phone {
		p.Tap(selector)
	} else {
		p.Click(selector, 1)
	}
}

// pressText presses the button or link that bears the text.
func (p tab) pressText(text string) {
	p.t.Helper()
	p.ready()
	p.Await(fmt.Sprintf(`[...document.querySelectorAll("a, button")].filter((e) => e.toggleAttribute("data-wanted", e.innerText === %q)).length`, text), "1")
	p.press("[data-wanted]")
}

// each joins an expression's values for every element e that matches.
func each(selector, expression string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => %s).filter((value) => value !== false).join(" ")`, selector, expression)
}

// fits checks that nothing is past the edge or cut short, and that a finger can hit each control.
func (p tab) fits() {
	p.t.Helper()
	faults := map[string]string{
		"past the edge": each("body *:not(svg *)", `e.getBoundingClientRect().right > document.documentElement.clientWidth && e.outerHTML.slice(0, 80)`),
		"cut short":     each("td, td *, li, li *", `e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1 && e.innerText`),
	}
	if p.width == phone {
		faults["too low"] = each("button, input, .button, nav a", `e.checkVisibility() && e.offsetHeight < 44 && e.outerHTML`)
	}
	for fault, expression := range faults {
		if found := p.Eval(expression); found != "" {
			p.t.Errorf("%s: %s", fault, found)
		}
	}
}

func (p tab) picture(suffix string) {
	if *pictures != "" {
		p.Eval("scrollTo(0, 0)")
		name := strings.ReplaceAll(p.t.Name(), "/", "-") + suffix + ".png"
		if err := os.WriteFile(filepath.Join(*pictures, name), p.Picture(), 0o644); err != nil {
			p.t.Error(err)
		}
	}
}
