package api

import (
	"embed"
	"net/http"
)

//go:embed page
var page embed.FS

// pageFiles states each file's type, since on Windows the mime package takes
// types from the registry, where that of .js is often wrong.
var pageFiles = map[string]pageFile{
	"/{$}":      {"index.html", "text/html; charset=utf-8"},
	"/page.css": {"page.css", "text/css; charset=utf-8"},
	"/page.js":  {"page.js", "text/javascript; charset=utf-8"},
	"/chart.js": {"chart.js", "text/javascript; charset=utf-8"},
	"/view.js":  {"view.js", "text/javascript; charset=utf-8"},
	"/icon.svg": {"icon.svg", "image/svg+xml"},
}

// pageFile is a part of the page. It holds no data, and so needs no token.
type pageFile struct{ name, kind string }

func (f pageFile) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	content, _ := page.ReadFile("page/" + f.name) // cannot fail: it is embedded
	w.Header().Set("Content-Type", f.kind)
	_, _ = w.Write(content)
}
