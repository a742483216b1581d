// Package api is the agent's HTTP interface, and the client that the commands use.
package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"hcd/internal/fleet"
	"hcd/watchdog"
)

// Server answers the API's requests.
type Server struct {
	Name, Role string
	// Bridge is the address where games call in.
	Bridge string
	// Fleet is nil on a client node.
	Fleet    *fleet.Fleet
	Watchdog *watchdog.Watchdog
}

// Handler returns the routes.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /v1/status", route(s.status))
	mux.Handle("GET /v1/watchdog", route(s.watchdog))
	mux.Handle("GET /v1/units", s.fleetRoute(s.units))
	mux.Handle("GET /v1/events", s.fleetRoute(s.events))
	mux.Handle("GET /v1/pick", s.fleetRoute(s.pick))
	mux.Handle("GET /v1/settings", s.fleetRoute(s.settings))
	for _, action := range []string{"drain", "undrain", "weight", "mode"} {
		mux.Handle("POST /v1/"+action, s.fleetRoute(s.change(action)))
	}
	mux.Handle("POST /v1/leave", s.fleetRoute(s.leave))
	mux.Handle("POST /v1/remove", s.fleetRoute(s.remove))
	return http.NewCrossOriginProtection().Handler(mux)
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
	return failure{fmt.Sprintf(format, values...), status}
}

func (answer route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := answer(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		failed := failure{err.Error(), http.StatusServiceUnavailable}
		if _, refused := errors.AsType[fleet.Refusal](err); refused {
			failed.status = http.StatusBadRequest
		}
		errors.As(err, &failed)
		w.WriteHeader(failed.status)
		value = failed
	}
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
	decoder := json.NewDecoder(io.LimitReader(r.Body, 64<<10))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil && !errors.Is(err, io.EOF) {
		return body, failf(http.StatusBadRequest, "cannot read the request's JSON: %v", err)
	}
	return body, nil
}
