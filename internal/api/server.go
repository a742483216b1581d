// Package api is the agent's HTTP interface, and the client that the commands use.
package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/page"
	"hcd/internal/replica"
	"hcd/internal/supervisor/node"
	"hcd/registry"
	"hcd/watchdog"
	"hcd/watchdog/groups"
)

// Server answers the API's requests.
type Server struct {
	Name, Role, DataDir string
	// Bridge is the address where games call in.
	Bridge   string
	Settings Settings
	Watchdog *watchdog.Watchdog
	Metrics  http.Handler
	// The rest is nil on a client node.
	Fleet    *replica.Replica
	Stuck    *groups.Monitor
	Snapshot func() health.Snapshot
	History  *history.Store

	Supervision *node.Coordinator
}

// Handler returns the routes.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	public := func(method, path string, handler http.Handler) {
		mux.Handle(method+" "+path, handler)
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", method)
			fail(w, failf(http.StatusMethodNotAllowed, "this route takes %s, not %.20s", method, r.Method))
		})
	}
	get := func(path string, handler http.Handler) { public(http.MethodGet, path, s.withToken(handler)) }
	post := func(path string, answer route) { public(http.MethodPost, path, s.withToken(s.fleetRoute(answer))) }

	for path, file := range page.Routes() {
		public(http.MethodGet, path, file)
	}
	public(http.MethodGet, "/report.css", http.HandlerFunc(reportStylesheet))
	public(http.MethodGet, "/healthz", route(s.healthz))
	get("/metrics", s.Metrics)
	get("/v1/status", route(s.status))
	get("/v1/watchdog", route(s.watchdog))
	get("/v1/stuck", s.fleetRoute(s.stuck))
	get("/v1/units", s.fleetRoute(s.units))
	get("/v1/events", s.fleetRoute(s.events))
	s.historyRoutes(get)
	get("/v1/pick", s.fleetRoute(s.pick))
	get("/v1/settings", s.fleetRoute(s.settings))
	for _, action := range []registry.Action{registry.ActionDrain, registry.ActionUndrain, registry.ActionWeight, registry.ActionMode, registry.ActionMaintenance} {
		post("/v1/"+string(action), s.change(action))
	}
	public(http.MethodGet, "/v1/config", s.withEitherToken(compare(s.Settings.Read)))
	public(http.MethodPost, "/v1/reload", s.withEitherToken(compare(s.Settings.Reload)))
	post("/v1/restart", s.restart)
	post("/v1/supervisor", s.supervisorReport)
	post("/v1/supervisor/forget", s.forgetSupervisor)
	post("/v1/leave", s.leave)
	post("/v1/remove", s.remove)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, failf(http.StatusNotFound, "there is no route %.80q", r.URL.Path))
	})
	return s.guard(mux)
}

// healthz takes the locks that picks and alerts take, so an agent that hangs does not answer.
func (s *Server) healthz(*http.Request) (any, error) {
	if s.Fleet != nil {
		s.Snapshot()
	}
	return map[string]string{"status": "ok"}, nil
}

// route answers a request with a value or an error, as JSON.
type route func(*http.Request) (any, error)

// failure is the body of every error.
type failure struct {
	Cause  string `json:"error"`
	status int
}

func (f failure) Error() string { return f.Cause }

func failf(status int, format string, values ...any) error {
	return failure{Cause: fmt.Sprintf(format, values...), status: status}
}

func (answer route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := answer(r)
	if err != nil {
		fail(w, err)
		return
	}
	reply(w, http.StatusOK, value)
}

func fail(w http.ResponseWriter, err error) {
	failed := failure{Cause: err.Error(), status: http.StatusServiceUnavailable}
	if _, refused := errors.AsType[replica.Refusal](err); refused {
		failed.status = http.StatusBadRequest
	}
	errors.As(err, &failed)
	reply(w, failed.status, failed)
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

// fleetRoute is a route that a client node refuses.
func (s *Server) fleetRoute(answer route) route {
	return func(r *http.Request) (any, error) {
		if s.Fleet == nil {
			return nil, failf(http.StatusNotFound, "this is a client node, which has no fleet: it serves only `hcd watchdog`")
		}
		return answer(r)
	}
}

// readBody reads a request's JSON, of which there may be none.
func readBody[T any](r *http.Request) (body T, err error) {
	data, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, failf(http.StatusRequestEntityTooLarge, "the request's body is over %d bytes", maxBody)
	}
	data = bytes.TrimSpace(data)
	if err == nil && len(data) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&body)
		if err == nil && decoder.InputOffset() < int64(len(data)) {
			err = errors.New("there is more after the first value")
		}
	}
	if err != nil {
		return body, failf(http.StatusBadRequest, "cannot read the request's JSON: %v", err)
	}
	return body, nil
}
