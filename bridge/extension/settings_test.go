//go:build linux

package extension_test

import (
	"net"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func ini(text string) map[string]string { return map[string]string{"hcd.ini": text} }

func TestFileReadsAsNotepadSavesIt(t *testing.T) {
	// In UTF-16, Њ holds the byte of a newline.
	const text = "Bridge = 127.0.0.1:7470\r\n; второй Њ сервер\r\n\r\ntimeout_ms=8"
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, e := range []encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, charmap.Windows1251,
			unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		} {
			saved, err := e.NewEncoder().String(text)
			must(t, err)
			p.startBeside(t, ini(saved)).expect("status", "bridge 127.0.0.1:7470, timeout 8 ms, version 2")
		}
	})
}

func TestSettings(t *testing.T) {
	const notLoopback = " is not a loopback address and port, such as 127.0.0.1:7460"
	const notTimeout = " is not a whole number of milliseconds from 1 to 60000"
	cases := []struct {
		files map[string]string
		env   string
		want  string
	}{
		{want: "bridge 127.0.0.1:7460, timeout 5 ms, version 2"},
		{files: ini(""), env: "HCD_BRIDGE=", want: "bridge 127.0.0.1:7460, timeout 5 ms, version 2"},
		{files: ini("[hcd]\n\tbridge = \"LocalHost:81\" # ours\n"), want: "bridge LocalHost:81, timeout 5 ms, version 2"},
		{files: map[string]string{"hcd.ini.txt": "timeout_ms = 1"}, want: "bridge 127.0.0.1:7460, timeout 1 ms, version 2"},
		{files: ini("bridge=127.0.0.1:81\ntimeout_ms=9"), env: `HCD_BRIDGE="[::1]:82" `, want: "bridge [::1]:82, timeout 9 ms, version 2"},
		{files: ini("timeout_ms=9"), env: "HCD_EXTENSION_TIMEOUT_MS=2", want: "bridge 127.0.0.1:7460, timeout 2 ms, version 2"},

		{env: "HCD_BRIDGE=192.0.2.1:81", want: "off: HCD_BRIDGE: '192.0.2.1:81'" + notLoopback},
		{env: "HCD_BRIDGE=example.com:81", want: "off: HCD_BRIDGE: 'example.com:81'" + notLoopback},
		{env: "HCD_BRIDGE=127.0.0.1", want: "off: HCD_BRIDGE: '127.0.0.1'" + notLoopback},
		{env: "HCD_BRIDGE=127.0.0.1:65617", want: "off: HCD_BRIDGE: '127.0.0.1:65617'" + notLoopback},
		{env: "HCD_BRIDGE=" + strings.Repeat("1", 999), want: "off: HCD_BRIDGE: '" + strings.Repeat("1", 64) + "'" + notLoopback},
		{files: ini("bridge ="), want: "off: hcd.ini: ''" + notLoopback},
		{files: ini("timeout_ms = 0"), want: "off: hcd.ini: '0'" + notTimeout},
		{files: ini("timeout_ms = 5s"), want: "off: hcd.ini: '5s'" + notTimeout},
		{files: ini("timeout_ms = 99999999999999999999"), want: "off: hcd.ini: '99999999999999999999'" + notTimeout},
		{files: ini("brigde = 127.0.0.1:81"), want: "off: hcd.ini: 'brigde' is not a setting; there are bridge and timeout_ms"},
		{files: ini("bridge: 127.0.0.1:81"), want: "off: hcd.ini: 'bridge: 127.0.0.1:81' is not a line such as bridge = 127.0.0.1:7460"},
		{files: ini(strings.Repeat("\n", 1<<20)), want: "off: beside the library: 'hcd.ini' is over 16 KiB"},
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, c := range cases {
			p.startBeside(t, c.files, c.env).expect("status", c.want)
		}
	})
}

func TestBadSettingReachesNoNode(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		p.startBeside(t, ini("bridge = "+n.address), "HCD_BRIDGE=127.0.0.1:port", patient).expect(ping, "")
		n.expectConnections(0)
	})
}

func TestIPv6Loopback(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		listener, err := net.Listen("tcp", "[::1]:0")
		if err != nil {
			t.Skip("this machine has no IPv6:", err)
		}
		absentNode(t).startOn(listener)
		p.start(t, "HCD_BRIDGE="+listener.Addr().String(), patient).expect(ping, echo(ping))
	})
}
