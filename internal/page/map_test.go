package page_test

import (
	"fmt"
	"testing"
	"time"
)

func testMap(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1")
	page.visit(n, "#/map")
	page.Shows("There is nothing to draw yet", "hcd doctor")

	n.game.Call(`["map","Chernarus",15360,[[100,"001153"],[200,"002153"]],[[60,"000152"],[160,"000151"]],` +
		`[["Gorka",[9600,8810]],["<b>Kamenka",[1900,2200]]]]`)
	stand := func(group string, x, y int, vehicle string) string {
		return fmt.Sprintf(`[%q,[%d,%d,0],[5000,5000,0],false,%q]`, group, x, y, vehicle)
	}
	for seconds := 0; seconds <= 135; seconds += 15 {
		n.clock.Advance(15 * time.Second)
		n.game.Call(`["roster","m1",[[4,"HC-1",true]],[["world","Chernarus"]]]`)
		n.game.Call(fmt.Sprintf(`["survey","m1",4,%d,[%s,%s,%s]]`, seconds,
			stand("a", 9150, 8800, "BTR90"), stand("b", 9150, 8880, ""), stand("c", 2000, 2500, "Ural")))
	}
	page.shows("Map of Chernarus", "Stuck: 3 of 3 groups", "from Gorka BTR90 group a on HC-1", "2 episodes", "no survey is arriving from there: server.")
	page.Await(each("#map .name", "e.textContent"), "Gorka <b>Kamenka")
	page.Await(`(([worst, other]) => worst.r.baseVal.value > other.r.baseVal.value)(document.querySelectorAll("#map .spot"))`, "true")
	page.Await(`document.querySelectorAll("#map .stuck").length`, "3")
	page.fits()
	page.picture("-whole")

	// The labels that lie nearest to the spot spell its reference, or the start of each half.
	const reference = `[["east", "x"], ["north", "y"]].map(([side, axis]) => {
		const middle = (e) => e.getBBox()[axis] + e.getBBox()[axis === "x" ? "width" : "height"] / 2;
		const away = (e) => Math.abs(middle(e) - middle(document.querySelector("#map .spot")));
		return [...document.querySelectorAll("#map ." + side)].sort((a, b) => away(a) - away(b))[0].textContent.slice(0, 2);
	})`
	page.press("#map .spot")
	page.Shows("091065: 2 episodes", "BTR90 ×1", "on foot ×1", "Stuck here now: group", "[9150, 8840, 0] Copy")
	page.Await(inSight("#chosen"), "true")
	page.Await(reference, "09,06")
	page.Await(each("#map .name", "e.textContent"), "Gorka")

	// A group 40 m from the middle of its spot opens that spot too.
	page.goTo("#/map")
	page.press(`[data-key="Stuck now"] a`)
	page.Shows("091065: 2 episodes")
	page.fits()

	n.clock.Advance(5 * time.Minute)
	page.shows("it is not known what is stuck", "091065: 2 episodes")
	page.Await(`document.querySelectorAll("#map .stuck").length`, "0")
}
