package api

import (
	"embed"
	"net/http"
	"path"
)

//go:embed page
var page embed.FS

// pageTypes is stated here, since on Windows the mime package takes types from
// the registry, where that of .js is often wrong.
var pageTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// pageFiles holds the file of each route.
var pageFiles = func() map[string]pageFile {
	files := map[string]pageFile{"/{$}": "index.html"}
	entries, _ := page.ReadDir("page") // cannot fail: it is embedded
	for _, entry := range entries {
		files["/"+entry.Name()] = pageFile(entry.Name())
	}
	return files
}()

// pageFile names a part of the page. It holds no data, and so needs no token.
type pageFile string

func (name pageFile) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	content, _ := page.ReadFile("page/" + string(name))
	w.Header().Set("Content-Type", pageTypes[path.Ext(string(name))])
	_, _ = w.Write(content)
}
