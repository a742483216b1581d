package alert

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// reply is a webhook's answer.
type reply struct {
	code             int
	retryAfter, body string
}

// stand is a courier whose webhook gives each reply in turn, and then 204. It must run under synctest.
type stand struct {
	*courier
	began   time.Time
	replies []reply
	posts   []string
}

func newStand(path string, replies ...reply) *stand {
	s := &stand{courier: newCourier(routeWebhook, time.Now, slog.New(slog.DiscardHandler)), began: time.Now(), replies: replies}
	hook := newWebhook(Config{Webhook: "http://hooks.test" + path})
	hook.client.Transport = s
	s.route = Route{routeWebhook, hook.send, "hooks.test"}
	return s
}

func (s *stand) RoundTrip(*http.Request) (*http.Response, error) {
	next := append(s.replies, reply{code: 204})[min(len(s.posts), len(s.replies))]
	s.posts = append(s.posts, time.Since(s.began).String())
	header := http.Header{"Retry-After": {next.retryAfter}, "Location": {"/elsewhere"}}
	return &http.Response{StatusCode: next.code, Header: header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func (s *stand) expectProblems(t *testing.T, want ...string) {
	t.Helper()
	if got := s.problems(); !slices.Equal(got, want) {
		t.Errorf("after %v the problems are %q, want %q", time.Since(s.began), got, want)
	}
}

func TestWebhookRetriesOnlyWhatMayPassAndWaitsAsAsked(t *testing.T) {
	const unversioned, versioned = "/api/webhooks/1/s3cret", "/api/v10/webhooks/1/s3cret"
	for _, c := range []struct {
		path    string
		replies []reply
		want    string
	}{
		{"/", []reply{{code: 500}, {code: 429}}, "[0s 2s 6s] {webhook 1 0}"},
		{"/", []reply{{code: 404}}, "[0s] {webhook 0 1}"},
		{"/", []reply{{code: 307}}, "[0s] {webhook 0 1}"},
		{"/", slices.Repeat([]reply{{code: 502}}, 9), "[0s 2s 6s 14s 30s 1m2s] {webhook 0 1}"},
		{"/", []reply{{429, "30.5", ""}, {429, "1e9", ""}, {429, "soon", ""}, {429, "NaN", ""}}, "[0s 30.5s 2m30.5s 2m38.5s 2m54.5s] {webhook 1 0}"},
		{"/", []reply{{429, "Sat, 01 Jan 2000 00:01:30 GMT", ""}}, "[0s 1m30s] {webhook 1 0}"},
		{"/", []reply{{503, "Fri, 31 Dec 1999 00:00:00 GMT", ""}}, "[0s 2s] {webhook 1 0}"},
		{unversioned, []reply{{429, "3500", `{"retry_after": 3.5}`}}, "[0s 3.5s] {webhook 1 0}"},
		{unversioned, []reply{{429, "3500", `{"retry_after": 3500}`}}, "[0s 3.5s] {webhook 1 0}"},
		{unversioned, []reply{{429, "1500", ""}}, "[0s 2s] {webhook 1 0}"},
		{versioned, []reply{{429, "1500", `{"retry_after": 1500}`}}, "[0s 2m0s] {webhook 1 0}"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStand(c.path, c.replies...)
			s.deliver(t.Context(), sample)
			if got := fmt.Sprint(s.posts, s.Delivery); got != c.want {
				t.Errorf("%s %v: got %s, want %s", c.path, c.replies, got, c.want)
			}
		})
	}
}

func TestLostAlertStandsForTheHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStand("/", reply{code: 404})
		s.deliver(t.Context(), sample)
		s.deliver(t.Context(), sample)
		time.Sleep(59 * time.Minute)
		s.expectProblems(t, "an alert was lost: the webhook at hooks.test answered 404 Not Found")
		time.Sleep(time.Minute)
		s.expectProblems(t)
	})
}

func TestFailingWebhookIsAProblemWhileItIsTried(t *testing.T) {
	const cause = "the webhook at hooks.test answered 500 Internal Server Error"
	synctest.Test(t, func(t *testing.T) {
		s := newStand("/", slices.Repeat([]reply{{code: 500}}, 5)...)
		go s.run(t.Context())
		s.post(sample)
		time.Sleep(35 * time.Second)
		s.expectProblems(t, "an alert is waiting to be tried again: "+cause)
		time.Sleep(time.Hour)
		s.expectProblems(t, "an alert was 1m2s late: "+cause)
		s.setConfig(Config{Webhook: "http://mended.test"})
		s.expectProblems(t)
	})
	synctest.Test(t, func(t *testing.T) {
		s := newStand("/", reply{code: 500})
		s.deliver(t.Context(), sample)
		s.expectProblems(t) // one hiccup is none
	})
}

func TestFullQueueLosesAlertsInTheOpen(t *testing.T) {
	s := newStand("/")
	for range backlog + 1 {
		s.post(sample)
	}
	s.expectProblems(t, "an alert was lost: 64 others were still waiting for the webhook")
}

func TestCommandGetsNoAllClear(t *testing.T) {
	c := newCourier(routeCommand, time.Now, slog.New(slog.DiscardHandler))
	c.setConfig(Config{Command: []string{"restart-hc.exe"}})
	c.post(Alert{Incident: Incident{Kind: Resolved, Name: "HC-1"}})
	c.post(sample)
	if len(c.queue) != 1 || (<-c.queue).Kind != Gone {
		t.Error("the all-clear was queued, or the alert was not")
	}
}
