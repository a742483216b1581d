package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"hcd/internal/testkit"
)

// Enter is that key, for Type.
const Enter = "\uE006"

// Browser has one tab, which its tests use in turn.
type Browser struct {
	socket *websocket.Conn
	sent   int
	tab    struct{ Context string }
}

func (b *Browser) command(method string, params object, result any) error {
	b.sent++
	_ = b.socket.SetDeadline(time.Now().Add(3 * time.Minute)) // A busy machine starts Firefox slowly.
	err := websocket.JSON.Send(b.socket, object{"id": b.sent, "method": method, "params": params})
	// A long message may come in several frames, so they are read as one stream.
	var reply struct {
		ID             int
		Error, Message string
		Result         json.RawMessage
	}
	for replies := json.NewDecoder(b.socket); err == nil && reply.ID != b.sent; {
		err = replies.Decode(&reply)
	}
	switch {
	case err != nil:
		return err
	case reply.Error != "":
		return fmt.Errorf("%s: %s", reply.Error, reply.Message)
	case result != nil:
		return json.Unmarshal(reply.Result, result)
	}
	return nil
}

func (b *Browser) must(t testing.TB, method string, params object, result any) {
	t.Helper()
	if err := b.command(method, params, result); err != nil {
		t.Fatalf("%s: %v", method, err)
	}
}

// Tab is the browser's tab in one test, which it fails if anything goes wrong.
type Tab struct {
	t       testing.TB
	browser *Browser
	id      string
}

// Tab sizes the tab, in CSS pixels.
func (b *Browser) Tab(t testing.TB, width, height int) Tab {
	if b.tab.Context == "" { // In Firefox's own first tab, the address bar keeps the focus.
		b.must(t, "browsingContext.create", object{"type": "tab"}, &b.tab)
	}
	tab := Tab{t, b, b.tab.Context}
	tab.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
	return tab
}

func (p Tab) do(method string, params object, result any) {
	p.t.Helper()
	params["context"] = p.id
	p.browser.must(p.t, method, params, result)
}

// Open loads an address.
func (p Tab) Open(url string) {
	p.t.Helper()
	p.do("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
}

// Eval returns the value of a JavaScript expression, as a string.
func (p Tab) Eval(expression string) string {
	p.t.Helper()
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	p.browser.must(p.t, "script.evaluate", object{
		"expression": "String(" + expression + ")", "target": object{"context": p.id}, "awaitPromise": false,
	}, &outcome)
	if outcome.ExceptionDetails != nil {
		p.t.Fatalf("%s: %s", expression, outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value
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

// Click scrolls to an element, and clicks its middle as often as told.
func (p Tab) Click(selector string, times int) { p.t.Helper(); p.press("mouse", selector, times) }

// Tap scrolls to an element, and touches its middle.
func (p Tab) Tap(selector string) { p.t.Helper(); p.press("touch", selector, 1) }

func (p Tab) press(pointer, selector string, times int) {
	p.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	p.Await(element+"?.checkVisibility()", "true")
	var x, y int
	_, _ = fmt.Sscan(p.Eval(`(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return Math.round(box.x + box.width / 2) + " " + Math.round(box.y + box.height / 2);
	})(`+element+")"), &x, &y)
	steps := []object{{"type": "pointerMove", "x": x, "y": y}}
	for i := range times {
		steps = append(steps, object{"type": "pause", "duration": min(i, 1) * 150}, // As quick as a person.
			object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
	}
	p.act(object{"type": "pointer", "id": pointer, "parameters": object{"pointerType": pointer}, "actions": steps})
}

// Type presses keys.
func (p Tab) Type(keys string) {
	p.t.Helper()
	var steps []object
	for _, key := range keys {
		steps = append(steps, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	p.act(object{"type": "key", "id": "keyboard", "actions": steps})
}

// act ends by releasing the device, so that the next click is not counted as a repeat.
func (p Tab) act(source object) {
	p.t.Helper()
	p.do("input.performActions", object{"actions": []object{source}}, nil)
	p.do("input.releaseActions", object{}, nil)
}

// Picture returns the whole page as a PNG.
func (p Tab) Picture() []byte {
	p.t.Helper()
	var shot struct{ Data []byte }
	p.do("browsingContext.captureScreenshot", object{"origin": "document"}, &shot)
	return shot.Data
}
