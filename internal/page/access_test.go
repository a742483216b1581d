package page_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"hcd/internal/config"
	"hcd/internal/testkit/browser"
)

func renamed(address string) string { return strings.Replace(address, "127.0.0.1", browser.Host, 1) }

// The page is behind a proxy here, under a path.
func testToken(t *testing.T, page tab) {
	const token = "a-token-for-the-tests"
	n := prepare(t)
	n.settings.Token = token
	n.run().play("HC-1", "HC-2")
	var tokenChanged atomic.Bool
	proxy := n.proxy(func(w http.ResponseWriter, r *http.Request, agent http.Handler) {
		if !strings.HasPrefix(r.URL.Path, "/arma/hcd/") {
			t.Error("the page left its path, for", r.URL)
		}
		if tokenChanged.Load() {
			r.Header.Del("Authorization")
		}
		http.StripPrefix("/arma/hcd", agent).ServeHTTP(w, r)
	})

	page.Open(renamed(proxy) + "/arma/hcd/")
	page.Shows("asks for its token")
	page.Type("пароль" + kb.Enter) // No header could carry this.
	page.Await(`sessionStorage.length + " " + document.getElementById("token").validity.valid`, "0 false")
	page.Eval(`document.getElementById("token").value = ""`)
	page.Type("wrong" + kb.Enter)
	page.Shows("That is not the token")
	page.fits()
	page.Type(token + kb.Enter)
	page.pressText("match m1")
	page.Await(each("article.report", "e.tagName"), "ARTICLE")
	page.Await(`performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin))`, "")

	page.pressText("Now")
	page.pressText("Maintenance…")
	page.Shows("For how long?")
	tokenChanged.Store(true)
	page.shows("asks for its token")
	page.lacks("That is not the token", "For how long?", "HC-1")

	n.stop()
	page.shows("The agent does not answer")
}

func testSlowHistory(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	held, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	page.Open(n.proxy(func(w http.ResponseWriter, r *http.Request, agent http.Handler) {
		if r.URL.Path != "/v1/history" {
			agent.ServeHTTP(w, r)
			return
		}
		<-held.Done()
		http.Error(w, "Gateway Timeout", http.StatusGatewayTimeout)
	}))
	page.Shows("All is well", "HC-2 live", "25% of all")
	giveUp()
	page.Shows("There are no charts", "HC-1 (owner 4) joined")
	page.lacks("No contact")
}

func testClientNode(t *testing.T, page tab) {
	n := prepare(t)
	n.settings.Role = config.RoleClient
	page.visit(n.run(), "#/matches")
	page.Shows("This is a client node")
	page.lacks("Matches", "All is well")
}

func testAnotherSite(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><body><script type="module">
			const agent = "http://%s", outcome = (call) => call.then(() => "done", () => "refused");
			const read = await outcome(fetch(agent + "/v1/status").then((response) => response.json()));
			await outcome(fetch(agent + "/v1/drain", {method: "POST", mode: "no-cors", body: '{"name":"HC-1"}'}));
			document.body.append("reading: " + read);
		</script>`, n.HTTP)
	}))
	defer site.Close()
	for _, address := range []string{site.URL, renamed(site.URL)} {
		page.Open(address)
		page.Shows("reading: refused")
	}
	if got := n.drained(); got != "map[]" {
		t.Error("another site drained", got)
	}
	page.Open("http://" + renamed(n.HTTP) + "/v1/status")
	page.Shows("only on its own host")
}
