package page_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"hcd/internal/report"
	"hcd/internal/testkit/browser"
	"hcd/internal/testkit/historytest"
)

// startWithDip plays 20 minutes from 01:00 by the browser's clock. From 01:10 to 01:12 the server is slow, and HC-2 away.
func startWithDip(t *testing.T, page tab) (began float64) {
	n := start(t)
	began = float64(n.clock.Now().Unix())
	n.playFor(10*time.Minute, "a&b", 41, 2)
	n.playFor(2*time.Minute, "a&b", 17, 1)
	n.playFor(8*time.Minute, "a&b", 41, 2)
	page.visit(n, span(began, began+1200))
	page.Shows("AI units")
	return began
}

func span(after, before float64) string {
	return fmt.Sprintf("#/history?after=%.0f&before=%.0f", after, before)
}

// times waits for the address to have the wanted times, give or take two pixels' worth.
func (p tab) times(want map[string]float64) {
	p.t.Helper()
	slack := 2 * 1200 / float64(p.Width-80)
	for name, time := range want {
		p.Await(fmt.Sprintf(`(time => Math.abs(time - %f) <= %f || time)(new URLSearchParams(location.hash.split("?")[1]).get(%q))`, time, slack, name), "true")
	}
}

func testZoom(t *testing.T, page tab) {
	began := startWithDip(t, page)
	page.Await(each("#fps-chart .line", `e.getAttribute("d").split("M").length - 1`), "1 2 1") // HC-2's line has a gap.
	if !page.Touch {
		page.Hover(page.Find("#fps-chart .surface").At(.55))
		page.Shows("HC-1 44 HC-2 – server 17 at 01:11:00", "HC-1 70 HC-2 – server 10 at 01:11:00")
		page.Await(`new Set([...document.querySelectorAll(".cursor")].map((e) => e.getAttribute("x1"))).size + " " + document.querySelectorAll(".cursor").length`, "1 4")
	}

	plot := page.Find("#units-chart .surface")
	page.Drag(plot.At(.65), plot.At(.45))
	page.times(map[string]float64{"after": began + 540, "before": began + 780})

	page.goTo(span(began, began+1200))
	page.Press(page.Find("#fps-chart .surface").At(.55))
	page.times(map[string]float64{"after": began + 510, "before": began + 810, "at": began + 660})
	page.Await(`document.querySelectorAll(".moment").length`, "4")
	page.Shows("server 17 at 01:11:00")
	page.fits()

	if page.Touch {
		page.goTo(span(began, began+1200))
		plot := page.Find("#fps-chart .surface")
		page.Stroke([2]browser.Point{plot.At(.45), plot.At(.1)}, [2]browser.Point{plot.At(.65), plot.At(.9)})
		page.times(map[string]float64{"after": began + 510, "before": began + 810})
	}

	page.goTo("#/")
	page.Press(page.Find("#fps-chart .surface").At(.55))
	page.Shows("AI units", "server 17")
}

func testChartKeys(t *testing.T, page tab) {
	began := startWithDip(t, page)
	for range 30 {
		if page.Eval("document.activeElement.id") != "fps-chart" {
			page.Type(kb.Tab)
		}
	}
	page.Type(kb.Home + strings.Repeat(kb.PageDown, 5) + kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
	page.Shows("server 17 at 01:10:20")
	page.TypeShifted(kb.PageDown + kb.PageDown)
	page.Type(kb.Enter)
	page.times(map[string]float64{"after": began + 620, "before": began + 860})
	page.Await(each("input[name=From]", "e.value"), "2030-01-01T01:10")

	page.Type(kb.Home + "-")
	page.Await(each("input[name=From]", "e.value"), "2030-01-01T01:02")
	page.Type(kb.Tab + kb.Enter) // The first mark.
	page.Await(each(".marked a", "e === document.activeElement"), "true")
}

func testMarks(t *testing.T, page tab) {
	began := startWithDip(t, page)
	page.Await(each("#fps-chart .band", "e.classList[1]"), "incident match")
	page.press("#units-chart .mark.incident")
	page.Await(each(".marked", `/incident.*HC-2/s.test(e.innerText)`), "true")
	page.Await(inSight(".marked a"), "true")
	page.picture("-event")

	// The way back keeps the short span, marks the moment, and shows the chart.
	short := page.Eval(`location.hash.match(/after=\d+&before=\d+/)[0]`)
	page.press(".marked a")
	page.Await(inSight("#fps-chart .surface"), "true")
	page.Await(`location.hash.match(/after=\d+&before=\d+/)[0]`, short)
	page.times(map[string]float64{"at": began + 600})
	page.Await(`document.querySelectorAll(".moment").length`, "4")

	page.goTo(span(began, began+1200))
	page.Await(`(times => String(times) === String(times.toSorted().reverse()))([...document.querySelectorAll("#events a")].map((e) => e.innerText))`, "true")
	page.press("#fps-chart .mark.match")
	page.Await(each(".marked", `e.innerText.includes("match a&b started")`), "true")

	old := startAfter(t, historytest.Plan{Matches: 4, HCs: 2})
	page.visit(old, span(began-1800, began))
	page.press("#fps-chart .mark.incident")
	page.Await(each(".marked", `e.innerText.includes("the game server is down")`), "true")
	page.goTo(span(began-6.5*3600, began-6*3600-60))
	page.press("#fps-chart .mark.restart")
	page.Await(each(".marked", `e.innerText.includes("planned restart")`), "true")

	// Marks that lie hours apart share a link here, so it cannot know which event is meant.
	page.goTo(span(began-90*24*3600, began))
	page.press("#fps-chart .mark")
	page.times(map[string]float64{"after": began - 24*3600 - 180})
	page.Await(`location.hash.endsWith("show=chart")`, "true")
	page.Await(inSight("#fps-chart .surface"), "true")
}

func testLimits(t *testing.T, page tab) {
	n := start(t)
	n.playFor(time.Minute, "m1", 41, 1)
	page.visit(n, "#/history")
	page.Await(each("main input", "e.value"), "2030-01-01T00:59 2030-01-01T01:01") // There is no more to show.
	page.goTo("#/history?after=1877688000")                                        // Half a year, which spares some presses.
	for wider := `[...document.querySelectorAll("a[href]")].some((e) => e.innerText === "Wider")`; page.Eval(wider) == "true" || !strings.Contains(page.Text(), "Wider"); {
		before := page.Eval("location.hash")
		page.pressText("Wider")
		page.Await(fmt.Sprintf(`location.hash !== %q && location.hash.endsWith(document.querySelector("main form").dataset.key)`, before), "true")
	}
	page.Shows("Frames a second", "match m1 started")

	page.Eval(`document.querySelectorAll("main input").forEach((field, i) => field.value = "0026-06-0" + (i + 1) + "T21:00")`)
	page.pressText("Show")
	page.Shows("nothing before 2020-01-01", "Nothing happened in this time", "Choose a longer time")
	page.fits()
	page.pressText("Hour")
	page.Shows("match m1 started")

	page.Eval(`document.querySelectorAll("main input").forEach((field, i) => field.value = "2029-06-0" + (i + 1) + "T21:00")`)
	page.pressText("Show")
	page.Await(`new Date(1000 * new URLSearchParams(location.hash).get("before")).toString().slice(4, 21)`, "Jun 02 2029 21:00")

	page.goTo("#/history?after=soon&at=1e99")
	page.Shows("match m1 started")
}

func testMatches(t *testing.T, page tab) {
	n := start(t)
	n.playFor(2*time.Minute, "a&b", 41, 3)
	page.visit(n, "")
	colours := func(selector, pseudo string) string {
		return each(selector, fmt.Sprintf(`getComputedStyle(e, %q).backgroundColor`, pseudo))
	}
	page.Shows("HC-3 46")
	onNow := page.Eval(colours(".swatch", ""))
	page.Await(colours("#fps-chart .legend i:not(.server)", ""), onNow)

	page.pressText("Matches")
	page.Shows("<i>Utes", "running a&b")
	n.game.Call(`["end","a&b","WEST"]`)
	page.Shows("Match ended")
	page.Await(`document.querySelector("tbody").innerText.includes("ended: WEST")`, "true")

	page.press("td a")
	page.Await(colours("figure:first-of-type .key[data-hc]", "::before")+`.split(" rgb").slice(0, 3).join(" rgb")`, onNow)
	page.Await(each("main i:not(:empty)", "e.innerText"), "")
	page.pressText("Charts and events")
	page.Shows("AI units", "match a&b started")

	page.visit(n, "#/report?match=nonesuch")
	page.Shows("This cannot be shown", "nonesuch")
}

// A match is played in winter and one in summer, so one of them lies across a change whatever today is.
func testSummerTime(t *testing.T, page tab) {
	n := start(t)
	n.clock.Advance(88 * 24 * time.Hour)
	n.playFor(time.Minute, "winter", 41, 1)
	n.clock.Advance(48 * time.Hour)
	n.playFor(time.Minute, "summer", 41, 1)
	page.visit(n, "#/matches")
	for match, began := range map[string][2]string{"winter": {"2030-03-30", "01:00"}, "summer": {"2030-04-01", "02:01"}} {
		page.goTo("#/matches")
		page.pressText(began[0] + " " + began[1])
		page.Shows(match, "It began on "+began[0]+" at "+began[1])
	}
}

func testWeek(t *testing.T, page tab) {
	n := startAfter(t, historytest.Plan{Matches: 8, HCs: 2, Losses: 3})
	var summary report.WeekSummary
	if err := n.client().Get(t.Context(), "/v1/week", &summary); err != nil {
		t.Fatal(err)
	}
	// `hcd week` prints this.
	printed := regexp.MustCompile(`for (.* evidence for)\. There was (trouble for .*)\.`).FindStringSubmatch(summary.Page(time.UTC).Outcome)
	page.visit(n, "#/week")
	page.Shows("Everything worked "+printed[1]+"; "+printed[2], "Server crashes 2 and 6 restarts", "HCs lost 24 in 8 matches", "New script errors 2",
		fmt.Sprintf("The server ran at %d fps", summary.WorstMinutes[0].FPS))

	for _, list := range [][2]string{{"Crashes", "m8"}, {"New script errors", "m8"}, {"Restarts", "m7"}, {"Worst minutes", summary.WorstMinutes[0].Match}} {
		page.goTo("#/week")
		page.press(fmt.Sprintf(`[data-key=%q] .button`, list[0]))
		page.Await(`document.querySelector("article.report h2")?.innerText.includes(`+strconv.Quote(list[1])+`)`, "true")
	}
	page.goTo("#/week")
	page.press(`[data-key="Worst minutes"] a`)
	page.times(map[string]float64{"at": float64(summary.WorstMinutes[0].Time.Unix())})
	page.Await(inSight("#fps-chart .surface"), "true")
	page.goTo("#/week")
	page.pressText("‹ Earlier")
	page.Shows("Nothing is known of this week")

	unsupervised := start(t)
	unsupervised.playFor(2*time.Minute, "m1", 40, 1)
	page.visit(unsupervised, "#/week")
	page.Shows("Server crashes – not known", "New script errors – not known")
}

// BenchmarkViews times each view from its address to its last element, beside the first visit to an empty node.
func BenchmarkViews(b *testing.B) {
	page := tab{Tab: browser.Start(b).Tab(b, desktop), t: b}
	empty := start(b)
	n := startAfter(b, historytest.NinetyDays(time.Time{}))
	n.playFor(time.Hour, "live", 40, 16)
	now := n.clock.Now().Unix()
	last := func(days float64) string {
		return fmt.Sprintf("history?after=%d&before=%d", now-int64(math.Round(days*86400)), now)
	}
	for _, view := range []struct {
		name, address, last string
		node                *node
	}{
		{"baseline", "", `[data-key="Events"]`, empty},
		{"now", "", "#load-chart .line", n},
		{"history-day", last(1), "#players-chart .line", n},
		{"history-week", last(7), "#players-chart .line", n},
		{"history-90-days", last(90), "#players-chart .line", n},
		{"week", "week", `[data-key="Restarts"]`, n},
		{"matches", "matches", "td a", n},
		{"report", "report?match=m360", "article path", n},
		{"map", "map", ".card", n},
	} {
		b.Run(view.name, func(b *testing.B) {
			drawn := fmt.Sprintf(`new Promise(function wait(done) {
				const ready = document.querySelector(%q);
				requestAnimationFrame(() => ready ? setTimeout(() => done(performance.now())) : wait(done));
			})`, view.last)
			var total float64
			for b.Loop() {
				page.visit(view.node, "#/"+view.address)
				milliseconds, _ := strconv.ParseFloat(page.Eval(drawn), 64)
				total += milliseconds
			}
			b.ReportMetric(total/float64(b.N), "ms-to-draw")
		})
	}
}
