package bundle

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hcd/internal/api"
)

func TestABundleNamesNoPlayer(t *testing.T) {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"supervised_server": {"query": {"people": 1, "names": ["Player 1"]}}, "sessions": [{"player": "Player 1", "owner": 9}]}`)
	}))
	defer agent.Close()
	b := newBundle(nil)
	b.addAnswers(t.Context(), api.Client{Address: agent.Listener.Addr().String()})
	content, _ := b.finish()
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	status, _ := fs.ReadFile(archive, "status.json")
	if text := string(status); !strings.Contains(text, `"people":1`) || strings.Contains(text, "Player 1") {
		t.Errorf("the status is %s", text)
	}
	watchdog, _ := fs.ReadFile(archive, "watchdog.json")
	if text := string(watchdog); !strings.Contains(text, `"owner":9`) || strings.Contains(text, "Player 1") {
		t.Errorf("the watchdog's sessions are %s", text)
	}
}
