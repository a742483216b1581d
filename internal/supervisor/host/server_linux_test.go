package host

import (
	"encoding/binary"
	"net"
	"testing"

	"hcd/internal/supervisor"
	"hcd/internal/testkit"
)

// answerAt plays the Steam query of a server, at one address only. Its game port is that far below the query's.
func answerAt(t *testing.T, ip string, below int) (queryPort int) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(ip)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	queryPort = conn.LocalAddr().(*net.UDPAddr).Port
	info := []byte("\xff\xff\xff\xffI\x11name\x00map\x00folder\x00mission\x00\x00\x00\x00\x38\x00dw\x00\x001.64\x00\x80")
	replies := map[byte][]byte{'T': binary.LittleEndian.AppendUint16(info, uint16(queryPort-below)), 'U': []byte("\xff\xff\xff\xffD\x00")}
	go func() {
		request := make([]byte, 100)
		for {
			_, from, err := conn.ReadFrom(request)
			if err != nil {
				return
			}
			_, _ = conn.WriteTo(replies[request[4]], from)
		}
	}()
	return queryPort
}

func TestTheQueryGoesToTheServersAddressAndHearsNoOtherServer(t *testing.T) {
	for name, c := range map[string]struct {
		listens string
		start   string
		below   int
		heard   bool
	}{
		"its own address":        {"127.0.0.2", "-ip=127.0.0.2", 1, true},
		"all addresses":          {"127.0.0.1", "-ip=0.0.0.0", 1, true},
		"another server answers": {"127.0.0.1", "-autoInit", 100, false},
	} {
		t.Run(name, func(t *testing.T) {
			entry := supervisor.Entry{Start: []string{"server", c.start}, Port: answerAt(t, c.listens, c.below) - 1}
			watch := serverWatch{tracked: &tracked{Target: supervisor.Target{Entry: entry}}}
			testkit.Eventually(t, "an answer comes", func() bool {
				watch.ask(t.Context())
				return watch.querier.answer != nil
			})
			if answer := watch.ask(t.Context()); (answer != nil) != c.heard {
				t.Errorf("the answer is %+v", answer)
			}
		})
	}
	if ip := ownIP("192.0.2.1"); ip != "" {
		t.Errorf("%s, which is not of this host, would be asked", ip)
	}
}

func TestAPortIsBusyOnlyAtTheServersAddress(t *testing.T) {
	port := answerAt(t, "127.0.0.2", 1)
	for ip, want := range map[string]bool{"": true, "127.0.0.2": true, "127.0.0.3": false} {
		if got := isPortBusy(ip, port); got != want {
			t.Errorf("for %q it is %v", ip, got)
		}
	}
}
