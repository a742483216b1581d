package steam

import (
	"bytes"
	"strings"
)

// The flags that say which optional fields end an info reply.
const (
	hasPort      = 0x80
	hasSteamID   = 0x10
	hasSpectator = 0x40
	hasKeywords  = 0x20
	hasGameID    = 0x01
)

// readInfo reads an A2S_INFO reply, after its header.
func readInfo(packet []byte) (a Answer, ok bool) {
	r := reader{rest: packet}
	if r.byte() != kindInfo {
		return Answer{}, false
	}
	r.skip(1) // the protocol's version
	a.Name = r.text()
	a.Map = r.text()
	r.text() // the game's folder
	a.Mission = r.text()
	r.skip(2) // the app's id
	a.Players = int(r.byte())
	a.MaxPlayers = int(r.byte())
	r.skip(5) // bots, kind of server, system, password, anti-cheat
	a.Version = r.text()

	var flags byte
	if len(r.rest) > 0 {
		flags = r.byte()
	}
	if flags&hasPort != 0 {
		a.Port = int(r.byte()) | int(r.byte())<<8
	}
	if flags&hasSteamID != 0 {
		r.skip(8)
	}
	if flags&hasSpectator != 0 {
		r.skip(2)
		r.text()
	}
	if flags&hasKeywords != 0 {
		a.State = stateIn(r.text())
	}
	if flags&hasGameID != 0 {
		r.skip(8)
	}
	return a, !r.cut
}

// stateIn finds the state among keywords such as "bt,r163,s7,i2".
func stateIn(keywords string) State {
	for keyword := range strings.SplitSeq(keywords, ",") {
		if len(keyword) == 2 && keyword[0] == 's' && '0' <= keyword[1] && keyword[1] <= '9' {
			return states[keyword[1]-'0']
		}
	}
	return Unknown
}

// readPlayers reads an A2S_PLAYER reply, after its header.
func readPlayers(packet []byte) (names []string, ok bool) {
	r := reader{rest: packet}
	if r.byte() != kindPlayers {
		return nil, false
	}
	for range r.byte() {
		r.skip(1) // an index, always 0
		names = append(names, r.text())
		r.skip(8) // score, and seconds connected
	}
	return names, !r.cut
}

// reader takes fields off a packet. Past the end it gives zero values, and sets cut.
type reader struct {
	rest []byte
	cut  bool
}

func (r *reader) skip(size int) {
	if size > len(r.rest) {
		r.cut = true
		size = len(r.rest)
	}
	r.rest = r.rest[size:]
}

func (r *reader) byte() byte {
	var b byte
	if len(r.rest) > 0 {
		b = r.rest[0]
	}
	r.skip(1)
	return b
}

func (r *reader) text() string {
	text, _, _ := bytes.Cut(r.rest, []byte{0})
	r.skip(len(text) + 1)
	return strings.ToValidUTF8(string(text), "\uFFFD")
}
