//go:build linux

package extension_test

import (
	"debug/elf"
	"fmt"
	"os"
	"testing"

	"hcd/bridge/extension"
)

func TestThe64BitDLLAnswers(t *testing.T) {
	on(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		g.expect("[1]", echo("[1]"))
		g.post("[2]")
		n.awaitRequests("[1]", "[2]")
	}, wine64)
}

func TestArma3IsToldTheVersion(t *testing.T) {
	on(t, func(t *testing.T, p platform) {
		const arma3sRoom = 32
		if got := p.start(t).callWithRoom(arma3sRoom, "!version"); got != fmt.Sprint("hcd extension ", extension.Version) {
			t.Errorf("got %q", got)
		}
	}, linux, wine64)
}

func TestEachFileStatesItsVersion(t *testing.T) {
	needCompilers(t)
	must(t, buildRelease())
	for _, name := range []string{"hcd.dll", "hcd_x64.dll", "hcd_x64.so"} {
		library, err := os.ReadFile(built("release/" + name))
		must(t, err)
		if got := extension.VersionOf(library); got != extension.Version {
			t.Errorf("%s is of version %d", name, got)
		}
	}
	if got := extension.VersionOf([]byte("MZ bridge %s, timeout %ld ms")); got != 1 {
		t.Errorf("a library that states no version is of version %d", got)
	}
}

// Arma 3's Linux server runs on glibc 2.27.
func TestTheLinuxLibraryNeedsNoNewGlibc(t *testing.T) {
	needCompilers(t)
	must(t, buildRelease())
	library, err := elf.Open(built(linux.library))
	must(t, err)
	defer library.Close()
	symbols, err := library.ImportedSymbols()
	must(t, err)
	if len(symbols) == 0 {
		t.Fatal("the library imports nothing")
	}
	for _, symbol := range symbols {
		var minor int
		_, err := fmt.Sscanf(symbol.Version, "GLIBC_2.%d", &minor)
		if symbol.Version != "" && (err != nil || minor > 27) {
			t.Errorf("%s needs %s", symbol.Name, symbol.Version)
		}
	}
}
