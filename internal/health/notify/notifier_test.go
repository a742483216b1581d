package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hcd/cluster"
	"hcd/internal/health"
	"hcd/registry"
)

// reply is a receiver's answer.
type reply struct {
	code             int
	retryAfter, body string
}

// stand is a running notifier whose receiver gives each reply in turn, and then 204. It must run under synctest.
type stand struct {
	*Notifier
	t        *testing.T
	began    time.Time
	snapshot health.Snapshot
	replies  []reply

	mu sync.Mutex
	// calls holds the time of each call, with the kind and name of its alert.
	calls []string
}

func withWebhook(c *health.Config) { c.Webhook = "http://hooks.test" + secretPath }

func newStand(t *testing.T, adjust func(*health.Config), replies ...reply) *stand {
	config := health.DefaultConfig()
	adjust(&config)
	s := &stand{Notifier: New(config, func(registry.Event) {}, time.Now, slog.New(slog.DiscardHandler)), t: t, began: time.Now(), replies: replies}
	s.snapshot.Status = cluster.Status{Node: "alpha", Nodes: []cluster.Member{{Name: "alpha", Alerts: true}}}
	web.Transport = s
	t.Cleanup(func() { web.Transport = nil })
	return s
}

func (s *stand) start() *stand {
	go s.Run(s.t.Context())
	return s
}

func (s *stand) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var alert Alert
	if request.Method == http.MethodPost {
		_ = json.NewDecoder(request.Body).Decode(&alert)
	}
	next := append(s.replies, reply{code: http.StatusNoContent})[min(len(s.calls), len(s.replies))]
	s.calls = append(s.calls, strings.TrimSpace(fmt.Sprintln(time.Since(s.began), alert.Kind, alert.Name)))
	header := http.Header{"Retry-After": {next.retryAfter}, "Location": {"/elsewhere"}}
	return &http.Response{StatusCode: next.code, Header: header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func (s *stand) open(kind health.Kind, name string) {
	incident := health.Incident{Kind: kind, Name: name, Since: time.Now()}
	s.snapshot.Incidents = append(s.snapshot.Incidents, incident)
	s.snapshot.Recorded = append(s.snapshot.Recorded, incident)
}

func (s *stand) endAll() {
	s.snapshot.Incidents = nil
	s.snapshot.Recorded = slices.Clone(s.snapshot.Recorded)
	for i, incident := range s.snapshot.Recorded {
		s.snapshot.Recorded[i] = incident.Ended(time.Now(), "it is back")
	}
}

func (s *stand) pass(d time.Duration) {
	for range d / time.Second {
		s.snapshot.Now = time.Now()
		s.Take(s.snapshot, nil)
		time.Sleep(time.Second)
	}
}

func (s *stand) expectCalls(want string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.calls, ", "); got != want {
		s.t.Errorf("with the replies %v it called at %s, want %s", s.replies, got, want)
	}
}

func (s *stand) expectProblems(want ...string) {
	s.t.Helper()
	if got := s.Problems(); !slices.Equal(got, want) {
		s.t.Errorf("after %v the problems are %q, want %q", time.Since(s.began), got, want)
	}
}

func TestWebhookIsTriedUntilItTakesTheAlertAndGetsThePauseThatItAsksFor(t *testing.T) {
	for _, c := range []struct {
		replies []reply
		want    string
	}{
		{[]reply{{code: 500}, {code: 429}}, "0s 2s 6s"},
		{[]reply{{code: 404}}, "0s 5m0s"},
		{[]reply{{code: 307}}, "0s 5m0s"},
		{slices.Repeat([]reply{{code: 502}}, 7), "0s 2s 6s 14s 30s 1m2s 2m2s 3m2s"},
		{[]reply{{429, "30.5", ""}, {429, "1e99", ""}, {429, "soon", ""}, {429, "NaN", ""}}, "0s 31s 1h0m31s 1h0m39s 1h0m55s"},
		{[]reply{{429, "Sat, 01 Jan 2000 00:01:30 GMT", ""}}, "0s 1m30s"},
		{[]reply{{503, "Fri, 31 Dec 1999 00:00:00 GMT", ""}}, "0s 2s"},
		{[]reply{{429, "", `{"retry_after": 1336.57}`}}, "0s 22m17s"},
		{[]reply{{429, "65", `{"retry_after": 65000}`}}, "0s 1m5s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStand(t, withWebhook, c.replies...).start()
			s.open(health.NoHC, "")
			s.pass(62 * time.Minute)
			s.expectCalls(strings.ReplaceAll(c.want, " ", " no-hc, ") + " no-hc")
			s.expectProblems()
			if got := s.Deliveries(); !slices.Equal(got, []Delivery{{Route: "webhook", Sent: 1, Failed: uint64(len(c.replies))}}) {
				t.Errorf("the deliveries are %+v", got)
			}
		})
	}
}

func TestRefusalIsQuotedAndAMendedWebhookGetsWhatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, withWebhook, reply{code: 400, body: "{\"message\": \"Forum channels need a thread_name\",\n \"url\": \"" + secretPath + "\"}"}).start()
		s.open(health.Gone, "A")
		s.pass(time.Minute)
		problem := strings.Join(s.Problems(), "\n")
		if !strings.Contains(problem, `hooks.test answered 400 Bad Request: {"message": "Forum channels need a thread_name", "url"`) || strings.Contains(problem, "s3cret") {
			t.Errorf("the problem is %s", problem)
		}
		mended := health.DefaultConfig()
		mended.Webhook = "http://mended.test"
		s.SetConfig(mended)
		s.expectProblems()
		s.pass(time.Second)
		s.expectCalls("0s gone A, 1m0s gone A")
	})
}

func TestRefusedAlertHoldsBackOnlyItsOwnAllClear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, withWebhook, slices.Repeat([]reply{{code: 400}}, 3)...).start()
		s.open(health.ServerDown, "")
		s.pass(time.Minute)
		s.endAll()
		s.pass(time.Minute)
		s.open(health.ServerQuiet, "")
		s.pass(10 * time.Minute)
		s.expectCalls("0s server-down, 1m0s server-down, 2m0s server-down, 2m0s server-quiet, 7m0s server-down, 7m0s resolved")
	})
}

func TestHeartbeatComesEveryMinuteWhileTheAgentJudges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, func(c *health.Config) { c.HeartbeatURL = "http://monitor.test/s3cret" }, reply{code: 404}).start()
		s.pass(30 * time.Second)
		s.expectProblems("the heartbeat's monitor at monitor.test answered 404 Not Found")
		s.pass(2 * time.Minute)
		s.expectProblems()
		time.Sleep(time.Hour) // the agent hangs
		s.expectCalls("0s, 1m0s, 2m0s")
	})
}

func withCommand(c *health.Config) { c.Command = []string{"restart-hc.exe"} }

func TestCommandGetsNoAllClear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, withCommand)
		s.open(health.Gone, "A")
		s.pass(time.Second)
		s.endAll()
		s.pass(time.Second)
		if len(s.commands) != 1 || (<-s.commands).Kind != health.Gone {
			t.Error("the all-clear was queued, or the alert was not")
		}
	})
}

func TestAlertThatTheCommandMissedIsAProblemForAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, withCommand)
		for i := range commandBacklog + 1 {
			s.open(health.TooFew, fmt.Sprint("HC-", i))
		}
		s.pass(time.Second)
		time.Sleep(59 * time.Minute)
		s.expectProblems("an alert was lost: 64 others were still waiting for the command")
		time.Sleep(time.Minute)
		s.expectProblems()
	})
}

func TestRevokedWebhookStaysAProblemUntilItTakesAnAlert(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand(t, withWebhook, reply{code: 404}).start()
		s.open(health.Gone, "A")
		s.pass(time.Minute)
		s.snapshot.Incidents = nil
		s.snapshot.Recorded = nil // as two days after its end
		s.pass(time.Hour)
		s.expectProblems("an alert was never delivered: the webhook at hooks.test answered 404 Not Found")
		s.open(health.Gone, "B")
		s.pass(time.Minute)
		s.expectProblems()
	})
}
