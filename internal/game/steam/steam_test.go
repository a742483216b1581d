package steam

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const (
	info = "I\x11My server\x00chernarus\x00arma2arrowpc\x00Warfare\x00\x00\x00\x03\x38\x00dw\x00\x001.64\x00" +
		"\xb1\xfe\x08steam-idbt,r164,s7,tcti,\x00game--id"
	players = "D\x03\x00HC-1\x0012345678\x00Анна\x0012345678\x00HC-1\x0012345678"
)

var wanted = Answer{
	Name: "My server", Map: "chernarus", Mission: "Warfare", Version: "1.64", State: Playing, Port: 2302,
	Players: 3, MaxPlayers: 56, Names: []string{"HC-1", "Анна", "HC-1"}, Listed: true,
}

// serve answers each request with the packets that reply returns.
func serve(t *testing.T, reply func(request string) []string) (address string) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go func() {
		buffer := make([]byte, 100)
		for {
			size, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			for _, packet := range reply(string(buffer[:size])) {
				_, _ = conn.WriteTo([]byte(packet), from)
			}
		}
	}()
	return conn.LocalAddr().String()
}

func TestQueryAnswersChallengesAndIgnoresBadReplies(t *testing.T) {
	address := serve(t, func(request string) []string {
		if !strings.HasSuffix(request, "key!") {
			return []string{header + "Akey!"}
		}
		good := header + map[byte]string{'T': info, 'U': players}[request[4]]
		huge := strings.NewReplacer("My", "No", "HC", "No").Replace(good) + strings.Repeat("x", maxReply)
		return []string{"", "noise", "\xfe" + good[1:], good[:len(good)-1], huge, good}
	})
	got, err := Query(t.Context(), address)
	if diff := cmp.Diff(wanted, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if people := got.People([]string{"HC-1", "HC-2"}); people != 2 {
		t.Errorf("%d people, want 2: one of them has an HC's name", people)
	}
}

func TestPlayersWhoAreNotListedArePeople(t *testing.T) {
	got, err := Query(t.Context(), serve(t, func(request string) []string {
		if request[4] == 'T' {
			return []string{header + info}
		}
		return []string{header + "Akey!"}
	}))
	if err != nil || got.Listed || got.People([]string{"HC-1"}) != 3 {
		t.Fatalf("%+v, %v", got, err)
	}
}

func TestQueryEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if got, err := Query(ctx, serve(t, func(string) []string { return nil })); err == nil {
		t.Fatalf("silence was read as %+v", got)
	}
}

func TestACutReplyNeverGivesAStateOrAList(t *testing.T) {
	for size := range len(info) {
		if got, ok := readInfo([]byte(info[:size])); ok && got.State != Unknown {
			t.Errorf("%d bytes were read as %+v", size, got)
		}
	}
	for size := range len(players) {
		if got, ok := readPlayers([]byte(players[:size])); ok {
			t.Errorf("%d bytes were read as %q", size, got)
		}
	}
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte(info))
	f.Add([]byte(players))
	f.Fuzz(func(t *testing.T, packet []byte) {
		answer, isInfo := readInfo(packet)
		names, isList := readPlayers(packet)
		if isInfo && isList || isList && 10*len(names) > len(packet) {
			t.Errorf("read as %+v and %q", answer, names)
		}
		if !utf8.ValidString(answer.Name + answer.Map + answer.Mission + strings.Join(names, "")) {
			t.Errorf("not text: %+v, %q", answer, names)
		}
	})
}
