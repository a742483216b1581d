// Package page holds the status page: plain JavaScript modules, which the agent serves as they are.
// They are typed through JSDoc and types.d.ts, and `tsc -p internal/page` checks them.
package page

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// contentTypes is stated here, since on Windows the mime package takes types from
// the registry, where that of .js is often wrong.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Routes returns the handler of each file, by its pattern. The files hold no data, and so need no token.
func Routes() map[string]http.Handler {
	routes := map[string]http.Handler{"/{$}": file("web/index.html")}
	_ = fs.WalkDir(web, "web", func(name string, entry fs.DirEntry, _ error) error { // cannot fail: it is embedded
		if !entry.IsDir() {
			routes[strings.TrimPrefix(name, "web")] = file(name)
		}
		return nil
	})
	return routes
}

type file string

func (name file) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	content, _ := web.ReadFile(string(name))
	w.Header().Set("Content-Type", contentTypes[path.Ext(string(name))])
	_, _ = w.Write(content)
}
