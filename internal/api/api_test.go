package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hcd/internal/agent"
	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

const token = "a-token-for-the-tests"

// node is an agent whose match clock moves only when told.
type node struct {
	*agent.Agent
	t        *testing.T
	settings config.Config
	clock    *testkit.Clock
	game     testkit.Game
	stop     func()
}

func start(t *testing.T, adjust ...func(*config.Config)) *node {
	n := &node{t: t, settings: agenttest.Config(t, "alpha"), clock: new(testkit.Clock)}
	for _, change := range adjust {
		change(&n.settings)
	}
	n.run()
	return n
}

func (n *node) run() {
	n.Agent, n.stop = agenttest.Start(n.t, n.settings, agent.Options{Now: n.clock.Now})
	n.game = testkit.Dial(n.t, n.Bridge)
	testkit.Eventually(n.t, "there is a leader", func() bool { return n.Fleet == nil || n.Fleet.Status().Quorum })
}

func withToken(c *config.Config) { c.Token = token }
func asClient(c *config.Config)  { c.Role = config.RoleClient }

// play starts a match whose HCs have owners from 4, and ten units for each place in the list.
func (n *node) play(names ...string) {
	var roster []string
	for i, name := range names {
		roster = append(roster, fmt.Sprintf(`[%d,"%s",true]`, 4+i, name))
	}
	n.game.Call(`["roster","m1",[` + strings.Join(roster, ",") + `]]`)
	for i := range names {
		n.game.Call(fmt.Sprintf(`["relay","m1",%d,1,46,[["g%[1]d",%d]]]`, 4+i, 10*(i+1)))
	}
	n.game.Call(`["relay","m1",2,1,30,[["own",10]]]`)
	n.Monitor.Snapshot()
}

type answer struct {
	code   int
	header http.Header
	body   string
}

// ask sends a request such as "GET /v1/status", with headers such as "Host: x".
func (n *node) ask(line, body string, headers ...string) answer {
	n.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(n.t.Context(), method, "http://"+n.HTTP+path, strings.NewReader(body))
	if err != nil {
		n.t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		n.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}
}

type exchange struct {
	request, body string
	code          int
	want          string
}

func (n *node) expect(exchanges []exchange, headers ...string) {
	n.t.Helper()
	for _, e := range exchanges {
		if got := n.ask(e.request, e.body, headers...); got.code != e.code || !strings.Contains(got.body, e.want) {
			n.t.Errorf("%s %.40s %q: got %d %.600s, want %d with %s", e.request, e.body, headers, got.code, got.body, e.code, e.want)
		}
	}
}

// guarded lists every route that holds data or changes any.
var guarded = []string{
	"GET /metrics", "GET /v1/status", "GET /v1/units", "GET /v1/events", "GET /v1/history", "GET /v1/pick",
	"GET /v1/matches", "GET /v1/report", "GET /v1/report.html", "GET /v1/week", "GET /v1/week.html", "GET /v1/timeline", "GET /v1/backup",
	"GET /v1/settings", "GET /v1/watchdog", "POST /v1/drain", "POST /v1/undrain", "POST /v1/weight",
	"POST /v1/mode", "POST /v1/leave", "POST /v1/remove", "POST /v1/maintenance", "GET /v1/config", "POST /v1/reload",
}

func (n *node) refusesAll(code int, cause string, headers ...string) {
	n.t.Helper()
	for _, request := range guarded {
		n.expect([]exchange{{request, `{"name":"HC-1","mode":"observe","weight":2,"force":true}`, code, cause}}, headers...)
	}
	if settings := n.Fleet.Status().Settings; settings.Version != 0 {
		n.t.Errorf("with %q the settings became %+v", headers, settings)
	}
}

func TestReads(t *testing.T) {
	n := start(t)
	n.expect([]exchange{
		{"GET /v1/status", "", 200, `"hcs":[]`},
		{"GET /v1/status", "", 200, `"incidents":[]`},
		{"GET /v1/units", "", 200, `{"groups":[]}`},
		{"GET /v1/events", "", 200, `{"events":[]}`},
		{"GET /v1/pick", "", 409, "no match is running"},
	})
	n.play("HC-1", "HC-2")
	now := n.clock.Now().Unix()
	n.expect([]exchange{
		{"GET /healthz", "", 200, `{"status":"ok"}`},
		{"GET /", "", 200, "<title>hcd</title>"},
		{"GET /metrics", "", 200, `hcd_hc_units{name="HC-2",owner="5"} 20`},
		{"GET /v1/status", "", 200, `"owner":5,"name":"HC-2","state":"live"`},
		{"GET /v1/units", "", 200, `{"owner":4,"name":"HC-1","units":10,"group":"g4"`},
		{"GET /v1/events?kind=joined&name=HC-1", "", 200, `"text":"HC-1 (owner 4) joined","match":"m1","owner":4,"name":"HC-1"}]}`},
		{"GET /v1/events?kind=gone", "", 200, `{"events":[]}`},
		{"GET /v1/events?limit=-1", "", 400, "limit must be a whole number"},
		{"GET /v1/history", "", 200, `{"name":"HC-2","units":20,"load":20,"fps":46,`},
		{fmt.Sprint("GET /v1/history?after=", now), "", 200, `{"step":5,"samples":[]}`},
		{"GET /v1/history?after=noon", "", 400, "Unix seconds"},
		{"GET /v1/pick?kind=town&size=12,0", "", 200, `"owners":[4,5],"sizes":[12,8]`},
		{"GET /v1/pick?size=many", "", 400, "size must be a whole number"},
		{"GET /v1/settings", "", 200, `{"version":0}`},
		{"GET /v1/watchdog", "", 200, `{"sessions":[]}`},
		{"GET /v1/nothing", "", 404, `{"error":"there is no route`},
		{"GET /page/index.html", "", 404, "no route"},
		{"GET /v1/drain?name=HC-1", "", 405, "takes POST"},
		{"POST /v1/status", "", 405, "takes GET"},
	})
	if body := n.ask("GET /v1/events?limit=1", "").body; strings.Count(body, `"kind"`) != 1 || !strings.Contains(body, "HC-2") {
		t.Errorf("the latest event is %s", body)
	}
	n.clock.Advance(20 * time.Second)
	n.expect([]exchange{
		{"GET /v1/status", "", 200, `{"kind":"silent","name":"HC-1","owner":4`},
		{"GET /healthz", "", 200, "ok"},
	})
}

func TestWrites(t *testing.T) {
	n := start(t)
	n.play("HC-1", "HC-2")
	n.expect([]exchange{
		{"POST /v1/drain", `{"name":`, 400, "cannot read the request's JSON"},
		{"POST /v1/drain", `{"who":"HC-1"}`, 400, "who"},
		{"POST /v1/drain", `{"name":"HC-1"}{"name":"HC-2"}`, 400, "more after"},
		{"POST /v1/drain", `{"name":"HC-1"}` + strings.Repeat(" ", 64<<10), 413, "over 65536 bytes"},
		{"POST /v1/drain", "", 400, "name is empty"},
		{"POST /v1/drain", `{"name":"HC-1"}`, 200, `{"version":1,"drained":{"HC-1":true}}`},
		{"POST /v1/drain", `{"name":"HC-2"}`, 400, "last HC"},
		{"POST /v1/drain", `{"name":"HC-2","force":true}`, 200, `{"HC-1":true,"HC-2":true}`},
		{"POST /v1/undrain", `{"name":"HC-1"}`, 200, `"drained":{"HC-2":true}`},
		{"POST /v1/weight", `{"name":"HC-1","weight":0}`, 400, "a weight is from"},
		{"POST /v1/weight", `{"name":"HC-1","weight":2}`, 200, `"weights":{"HC-1":2}`},
		{"POST /v1/mode", `{"mode":"off"}`, 400, "observe"},
		{"POST /v1/mode", `{"mode":"observe"}`, 200, `"observe":true`},
		{"GET /v1/settings", "", 200, `{"version":5,`},
		{"POST /v1/maintenance", "", 400, "give the seconds"},
		{"POST /v1/maintenance", `{"seconds":-1}`, 400, "give the seconds"},
		{"POST /v1/maintenance", `{"seconds":1e300}`, 400, "7 days"},
		{"POST /v1/maintenance", `{"seconds":90}`, 200, `"maintenance_until":"2030-01-01T00:01:30Z"`},
		{"GET /v1/status", "", 200, `"maintenance":90`},
		{"POST /v1/maintenance", `{"seconds":0}`, 200, "version"},
		{"GET /v1/status", "", 200, `"maintenance":0`},
		{"POST /v1/remove", `{"name":"bravo"}`, 503, "bravo"},
		{"POST /v1/leave", `{"force":true}`, 200, "{}"},
	})
	<-n.Done()
}

func TestClientNodeServesOnlyTheWatchdog(t *testing.T) {
	start(t, asClient).expect([]exchange{
		{"GET /healthz", "", 200, "ok"},
		{"GET /v1/status", "", 200, `"role":"client"`},
		{"GET /v1/watchdog", "", 200, "sessions"},
		{"GET /metrics", "", 200, "hcd_watchdog_passes_total 0"},
		{"GET /v1/history", "", 404, "client node"},
		{"POST /v1/drain", `{"name":"HC-1"}`, 404, "client node"},
	})
}

func TestWithoutATokenOnlyLoopbackNamesAreServed(t *testing.T) {
	n := start(t)
	for _, host := range []string{"rebound.test:7461", "localhost.rebound.test", "127.0.0.1.rebound.test:7461", "0.0.0.0:7461"} {
		n.refusesAll(403, "only on its own host", "Host: "+host, "Sec-Fetch-Site: same-origin")
	}
	for _, host := range []string{"localhost:7461", "LOCALHOST", "127.0.0.1", "[::1]:7461", "[::1]"} {
		n.expect([]exchange{{"GET /v1/status", "", 200, "alpha"}}, "Host: "+host)
	}
}

type fixedToken struct {
	*agent.Settings
	token string
}

func (f fixedToken) Token() string { return f.token }

func TestWithoutATokenOnlyLoopbackCallersAreServed(t *testing.T) {
	for secret, want := range map[string]int{"": 403, token: 200} {
		request, response := httptest.NewRequest("GET", "http://localhost/v1/status", nil), httptest.NewRecorder()
		request.RemoteAddr = "192.0.2.1:5000"
		request.Header.Set("X-Forwarded-For", "127.0.0.1")
		request.Header.Set("Authorization", "Bearer "+token)
		(&api.Server{Settings: fixedToken{token: secret}, Metrics: http.NotFoundHandler()}).Handler().ServeHTTP(response, request)
		if response.Code != want {
			t.Errorf("token %q: got %d, want %d", secret, response.Code, want)
		}
	}
}

func TestSettingsRefuseAnOpenAPI(t *testing.T) {
	for _, c := range []struct{ http, token, want string }{
		{"0.0.0.0:7461", "", "needs a token"},
		{"192.0.2.1:7461", "", "needs a token"},
		{"0.0.0.0:7461", "hunter2", "16 or more"},
		{"0.0.0.0:7461", token + " ü", "ASCII"},
		{"0.0.0.0:7461", token, "<nil>"},
	} {
		settings := config.Default()
		settings.HTTP, settings.Token = c.http, c.token
		if got := fmt.Sprint(settings.Validate()); !strings.Contains(got, c.want) || c.token != "" && strings.Contains(got, c.token) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAnotherSiteIsRefused(t *testing.T) {
	n := start(t)
	for _, header := range []string{
		"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://other.test", "Origin: http://127.0.0.1:1", "Origin: null",
	} {
		n.refusesAll(403, "another site", header)
	}
	n.expect([]exchange{
		{"GET /", "", 200, "<title>"},
		{"POST /v1/mode", `{"mode":"observe"}`, 403, "another site"},
	}, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
	n.expect([]exchange{{"POST /v1/mode", `{"mode":"observe"}`, 200, "observe"}}, "Origin: http://"+n.HTTP)

	for _, request := range []string{"GET /", "GET /v1/status", "OPTIONS /v1/drain"} {
		header := n.ask(request, "").header
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") ||
			!strings.Contains(policy, "default-src 'none'") || header.Get("X-Content-Type-Options") != "nosniff" ||
			header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s has the headers %v", request, header)
		}
	}
}

func TestToken(t *testing.T) {
	n := start(t, withToken)
	for _, value := range []string{"", "Bearer", "Bearer wrong", "Bearer " + token + "x", "Basic " + token, token} {
		n.refusesAll(401, "HCD_TOKEN", "Authorization: "+value)
	}
	n.expect([]exchange{{"GET /healthz", "", 200, "ok"}, {"GET /", "", 200, "<title>"}, {"GET /v1/status?token=" + token, "", 401, ""}})
	n.expect([]exchange{{"GET /v1/status", "", 200, "alpha"}}, "Authorization: bearer "+token, "Host: games.test")

	if _, err := (api.Client{Address: n.HTTP}).Status(t.Context()); !api.Refused(err) {
		t.Errorf("without the token: %v", err)
	}
	if status, err := (api.Client{Address: n.HTTP, Token: token}).Status(t.Context()); err != nil || status.Node != "alpha" {
		t.Errorf("with the token: %+v, %v", status, err)
	}
}
