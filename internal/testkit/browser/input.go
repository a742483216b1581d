package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Point is a place in the window, in CSS pixels.
type Point struct{ X, Y float64 }

// Box is where an element lies in the window.
type Box struct{ Left, Top, Width, Height float64 }

// At returns the point at half its height, and at that share of its width.
func (b Box) At(share float64) Point { return Point{X: b.Left + share*b.Width, Y: b.Top + b.Height/2} }

// Find waits for an element, scrolls to it if it is out of reach, and says where it is.
func (p Tab) Find(selector string) Box {
	p.t.Helper()
	return p.FindBy(fmt.Sprintf("document.querySelector(%q)", selector))
}

// FindBy is Find for the element that a JavaScript expression gives.
func (p Tab) FindBy(element string) (box Box) {
	p.t.Helper()
	p.Await(element+"?.checkVisibility()", "true")
	_, _ = fmt.Sscan(p.Eval(`(e => {
		const box = () => e.getBoundingClientRect();
		if (!e.contains(document.elementFromPoint(box().x + box().width / 2, box().y + box().height / 2))) e.scrollIntoView({block: "center"});
		return [box().x, box().y, box().width, box().height].join(" ");
	})(`+element+")"), &box.Left, &box.Top, &box.Width, &box.Height)
	return box
}

// Press taps a point on a touch screen, and else clicks it.
func (p Tab) Press(at Point) {
	p.t.Helper()
	if p.Touch {
		p.touch(input.DispatchTouchEventTypeTouchStart, at)
		p.touch(input.DispatchTouchEventTypeTouchEnd)
	} else {
		p.Click(at, 1)
	}
}

// Hover moves the mouse.
func (p Tab) Hover(at Point) {
	p.t.Helper()
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
}

// Click moves the mouse, and clicks as often as told.
func (p Tab) Click(at Point, times int) {
	p.t.Helper()
	p.Hover(at)
	for i := range times {
		p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(i+1)))
	}
}

// strokeSteps is how many moves a drag or a pinch has.
const strokeSteps = 5

func along(from, to Point, step int) Point {
	share := float64(step) / strokeSteps
	return Point{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y)}
}

// Drag draws a finger across a touch screen, and else the mouse with its button down.
func (p Tab) Drag(from, to Point) {
	p.t.Helper()
	if p.Touch {
		p.Stroke([2]Point{from, to})
		return
	}
	p.Hover(from)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	for step := 1; step <= strokeSteps; step++ {
		at := along(from, to, step)
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y, chromedp.ButtonLeft))
	}
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, to.X, to.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// Stroke moves fingers together, each from its first point to its second.
func (p Tab) Stroke(fingers ...[2]Point) {
	p.t.Helper()
	kind := input.DispatchTouchEventTypeTouchStart
	for step := range strokeSteps + 1 {
		var points []Point
		for _, finger := range fingers {
			points = append(points, along(finger[0], finger[1], step))
		}
		p.touch(kind, points...)
		kind = input.DispatchTouchEventTypeTouchMove
	}
	p.touch(input.DispatchTouchEventTypeTouchEnd)
}

func (p Tab) touch(kind input.DispatchTouchEventType, points ...Point) {
	p.t.Helper()
	event := input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{}}
	for i, point := range points {
		event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: point.X, Y: point.Y, ID: new(float64(i))})
	}
	call(p, input.DispatchTouchEvent, event)
}

// Type presses keys. Package kb of chromedp names those that write nothing.
func (p Tab) Type(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// TypeShifted presses keys while Shift is held.
func (p Tab) TypeShifted(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(chromedp.ModifierShift)))
}
