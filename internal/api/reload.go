package api

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hcd/internal/config"
)

// Settings is a running agent's own settings, and the way to its file.
type Settings interface {
	// Token, if set, is asked of every caller, and opens the API to other hosts.
	Token() string
	// Read reads the file again, and changes nothing.
	Read() (running, file config.Config, err error)
	// Reload puts the file's values in force, as far as that needs no restart.
	Reload() (before, file config.Config, err error)
}

// Comparison is the answer to GET /v1/config and POST /v1/reload: how the
// agent's file differs from the settings that were in force.
type Comparison struct {
	// File is a full path, or empty if the agent has no file.
	File     string          `json:"file"`
	Changes  []config.Change `json:"changes"`
	Warnings []string        `json:"warnings"`
}

// IsOf reports whether the agent reads the file at path.
func (c Comparison) IsOf(path string) bool {
	theirs, err := os.Stat(c.File)
	ours, fault := os.Stat(path)
	return err == nil && fault == nil && os.SameFile(theirs, ours)
}

// Unapplied leaves out the supervisor's settings: the agent cannot tell which of those are in force.
func (c Comparison) Unapplied() []config.Change {
	return slices.DeleteFunc(slices.Clone(c.Changes), func(c config.Change) bool { return c.Needs == config.NeedsSupervisorRestart })
}

// Compare asks the agent how its file differs from the settings in force.
func (c Client) Compare(ctx context.Context) (comparison Comparison, err error) {
	err = c.do(ctx, http.MethodGet, "/v1/config", nil, &comparison, 2*time.Second)
	return comparison, err
}

// compare answers with the outcome of reading or reloading the file.
func compare(read func() (running, file config.Config, err error)) route {
	return func(*http.Request) (any, error) {
		running, file, err := read()
		if err != nil {
			return nil, failf(http.StatusUnprocessableEntity, "%v", err)
		}
		return Comparison{absolute(file.Source.File), running.Changes(file), append([]string{}, file.Source.Warnings...)}, nil
	}
}

// withEitherToken also takes the token that is in the file now. The commands
// read theirs from there, so without this a new token could never be loaded.
func (s *Server) withEitherToken(next http.Handler) http.Handler {
	guarded := s.withToken(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := s.Settings.Token(); token != "" && !hasToken(r, token) && onOwnHost(r) {
			if _, file, err := s.Settings.Read(); err == nil && (file.Token == "" || hasToken(r, file.Token)) {
				next.ServeHTTP(w, r)
				return
			}
		}
		guarded.ServeHTTP(w, r)
	})
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}
