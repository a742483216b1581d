package program

import (
	"encoding/binary"
	"fmt"
	"net"
	"strings"
)

const (
	header    = "\xff\xff\xff\xff"
	challenge = "\x01\x02\x03\x04"
)

// answerQueries speaks the server's side of Steam's A2S.
func (s *server) answerQueries(conn net.PacketConn) {
	for buffer := make([]byte, 1400); ; {
		size, from, err := conn.ReadFrom(buffer)
		orders := s.orders.Load()
		if err != nil || orders.NoQuery || orders.Freeze || orders.Hang {
			continue
		}
		var reply string
		switch request := string(buffer[:size]); {
		case !strings.HasSuffix(request, challenge):
			reply = "A" + challenge
		case strings.HasPrefix(request, header+"T"):
			reply = s.info(orders)
		case strings.HasPrefix(request, header+"U"):
			reply = s.playerList(orders)
		default:
			reply = "E\x00\x00" // no rules
		}
		_, _ = conn.WriteTo([]byte(header+reply), from)
	}
}

func (s *server) info(orders *Orders) string {
	const loading, playing = 5, 7
	state := loading
	if s.playing(orders) {
		state = playing
	}
	return strings.Join([]string{
		"I\x11Stand-in\x00Chernarus\x00arma2arrowpc\x00Warfare\x00",
		"\x00\x00", // the app's id
		string([]byte{byte(len(s.players(orders))), 64, 0}), // players, slots, bots
		"dw\x00\x00", // dedicated, on Windows, with no password and no anti-cheat
		"1.64.144629\x00",
		"\xa0", // a port and keywords follow
		string(binary.LittleEndian.AppendUint16(nil, uint16(s.command.Port))),
		fmt.Sprintf("bf,r164,n0,s%d,i2,mf,lf,vf,dt,tcti,\x00", state),
	}, "")
}

func (s *server) playerList(orders *Orders) string {
	players := s.players(orders)
	reply := []byte{'D', byte(len(players))}
	for _, name := range players {
		reply = fmt.Appendf(reply, "\x00%s\x00%s", name, make([]byte, 8)) // an index, and after the name its score and time
	}
	return string(reply)
}

// players counts the HCs too, as Arma 2 OA does.
func (s *server) players(orders *Orders) (names []string) {
	for i := range orders.People {
		names = append(names, fmt.Sprint("Player ", i+1))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.guests {
		if name, _ := g.inGame(orders); !g.gone {
			names = append(names, name)
		}
	}
	return names
}
