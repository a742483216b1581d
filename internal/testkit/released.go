package testkit

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Release is the commit of the release that this version must stay compatible with.
const Release = "4475b94"

// ReleasedTree returns a folder with the source of the release. Tests share it, and must not change it.
func ReleasedTree(t testing.TB) string {
	t.Helper()
	tree, err := releasedTree()
	if err != nil {
		Skip(t, "the release is not in this checkout's git history: "+err.Error())
	}
	return tree
}

// The folder keeps its path between runs, so that Go's build cache serves it.
var releasedTree = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	tree := filepath.Join(cache, "hcd-test", Release)
	if _, err := os.Stat(tree); err == nil {
		return tree, nil
	}
	root, err := exec.Command("git", "rev-parse", "--show-toplevel").Output()
	if err != nil {
		return "", fmt.Errorf("git rev-parse: %w", err)
	}
	packed, err := exec.Command("git", "-C", strings.TrimSpace(string(root)), "archive", "--format=zip", Release).Output()
	if err != nil {
		return "", fmt.Errorf("git archive: %w", err)
	}
	files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return "", err
	}
	unfinished := fmt.Sprint(tree, ".", os.Getpid())
	defer os.RemoveAll(unfinished)
	if err := os.CopyFS(unfinished, files); err != nil {
		return "", err
	}
	_ = os.Rename(unfinished, tree) // another package's tests may have been quicker
	_, err = os.Stat(tree)
	return tree, err
})
