package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"hcd/internal/config"
)

const maxBody = 64 << 10

func onOwnHost(r *http.Request) bool {
	return config.IsLoopback(r.RemoteAddr) && config.IsLoopback(r.Host)
}

// guard stands before every route.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cache-Control", "no-store")
		switch {
		// The Host check stops a site that points its own name at 127.0.0.1. With
		// a token any name will do, since such a site does not have the token.
		case s.Settings.Token() == "" && !onOwnHost(r):
			fail(w, failf(http.StatusForbidden, "without a token, this agent answers only on its own host, as localhost or 127.0.0.1"))
		case fromAnotherSite(r):
			fail(w, failf(http.StatusForbidden, "a page on another site may not call this agent"))
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

var sameOrigin http.CrossOriginProtection

// fromAnotherSite holds reads to the standard library's rule for writes. It lets
// through only a followed link, whose answer the other site cannot see.
func fromAnotherSite(r *http.Request) bool {
	if r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" {
		return false
	}
	return sameOrigin.Check(&http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header}) != nil
}

// withToken asks for the token, if there is one. It does so on loopback too,
// which is where a reverse proxy's requests come from.
func (s *Server) withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := s.Settings.Token(); token == "" && onOwnHost(r) || token != "" && hasToken(r, token) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="hcd"`)
		fail(w, failf(http.StatusUnauthorized, "the agent's token is missing or wrong: set HCD_TOKEN, or send it as a bearer token"))
	})
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(given))
	want := sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
