package page_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hcd/internal/testkit/browser"
)

var pictures = flag.String("pictures", "", "write pictures of the page into this folder")

var (
	phone   = browser.Screen{Width: 360, Height: 740, Touch: true}
	desktop = browser.Screen{Width: 1280, Height: 800, Dark: true}
)

// TestPage runs each test on a light phone, by touch, and on a dark desktop, by mouse.
func TestPage(t *testing.T) {
	b := browser.Start(t)
	// The tests wait much, so more of them run at once than t.Parallel would on two cores.
	turns := make(chan struct{}, 4)
	var running sync.WaitGroup
	on := func(screen browser.Screen, name string, test func(*testing.T, tab)) {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			t.Run(fmt.Sprint(name, " at ", screen.Width), func(t *testing.T) {
				page := tab{Tab: b.Tab(t, screen), t: t}
				defer page.picture("")
				test(t, page)
			})
		})
	}
	for name, test := range map[string]func(*testing.T, tab){
		"first visit":               testFirstVisit,
		"every view fits":           testEveryViewFits,
		"figures":                   testFigures,
		"old figures, lost contact": testOldFigures,
		"names":                     testNames,
		"match's life":              testMatchLife,
		"expected HC":               testExpectedHC,
		"no scripts":                testNoScripts,
		"checks":                    testChecks,
		"rows stay":                 testRowsStay,
		"double click and keyboard": testDoubleClick,
		"outcomes":                  testOutcomes,
		"last silent HC":            testLastSilentHC,
		"restart of an HC":          testHCRestart,
		"restart of the server":     testServerRestart,
		"token":                     testToken,
		"slow history":              testSlowHistory,
		"client node":               testClientNode,
		"another site":              testAnotherSite,
		"zoom":                      testZoom,
		"keyboard on a chart":       testChartKeys,
		"marks and events":          testMarks,
		"limits of time":            testLimits,
		"matches":                   testMatches,
		"summer time":               testSummerTime,
		"week":                      testWeek,
		"map":                       testMap,
	} {
		on(phone, name, test)
		on(desktop, name, test)
	}
	on(desktop, "durations", testDurations)
	running.Wait()
}

type tab struct {
	browser.Tab
	t testing.TB
}

func (p tab) visit(n *node, view string) { p.Open("http://" + n.HTTP + "/" + view) }

// goTo changes to another address of the open page, as a link does. That costs far less than a visit.
func (p tab) goTo(view string) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`new Promise((done) => {
		if (location.hash === %[1]q) done();
		addEventListener("hashchange", done, {once: true});
		location.hash = %[1]q;
	})`, view))
	p.ready()
}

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

// ready waits until the view has loaded, and a press would not be taken for the second half of a double click.
func (p tab) ready() {
	p.t.Helper()
	p.Await(each(".busy, [aria-busy]", "e.tagName"), "")
}

func (p tab) press(selector string) {
	p.t.Helper()
	p.ready()
	p.Press(p.Find(selector).At(.5))
}

// pressText presses the first button or link that bears the text.
func (p tab) pressText(text string) {
	p.t.Helper()
	p.ready()
	element := fmt.Sprintf(`[...document.querySelectorAll("#prompt button"), ...document.querySelectorAll("a, button")].find((e) => e.checkVisibility() && e.innerText === %q)`, text)
	p.Await(element+" !== undefined", "true")
	p.Press(p.FindBy(element).At(.5))
}

// label selects a button by what a screen reader calls it.
func label(text string) string { return fmt.Sprintf("[aria-label=%q]", text) }

// each joins an expression's values for every element e that matches.
func each(selector, expression string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => %s).filter((value) => value !== false).join(" ")`, selector, expression)
}

// inSight is true if nothing covers the middle of the element, and the window shows it.
func inSight(selector string) string {
	return each(selector, `(({x, y, width, height}) => e.contains(document.elementFromPoint(x + width / 2, y + height / 2)))(e.getBoundingClientRect())`)
}

// fits checks that nothing is past the edge, cut short or raw, and that a finger can hit each control.
func (p tab) fits() {
	p.t.Helper()
	faults := map[string]string{
		"past the edge": each("body *:not(svg *)", fmt.Sprintf(`e.getBoundingClientRect().right > %d && e.outerHTML.slice(0, 80)`, p.Width)),
		"cut short":     each("td, td *, li, li *", `e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1 && e.innerText`),
		"raw":           "document.body.innerText.match(/`hcd|\\dm\\d+s|undefined|NaN|\\bnull\\b/g) ?? ''",
	}
	if p.Touch {
		faults["too small"] = each("button, input, summary, a:not(.report a)", `e.checkVisibility() && e.getBoundingClientRect().height < 44 && e.outerHTML`)
	}
	for fault, expression := range faults {
		if found := p.Eval(expression); found != "" {
			p.t.Errorf("%s: %s", fault, found)
		}
	}
}

func (p tab) picture(suffix string) {
	if *pictures == "" {
		return
	}
	p.Eval("scrollTo(0, 0)")
	name := strings.NewReplacer("TestPage/", "", "'", "", ",", "").Replace(p.t.Name()) + suffix + ".png"
	if err := os.WriteFile(filepath.Join(*pictures, name), p.Picture(), 0o644); err != nil {
		p.t.Error(err)
	}
}
