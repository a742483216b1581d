// Package steam asks a game server how it is, by Steam's A2S queries.
//
// Steam's library may answer for a game that is frozen, so an answer never proves health.
package steam

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"
)

const (
	// replyWithin is how long each of Query's two questions waits for its reply.
	replyWithin = 2 * time.Second
	// maxReply is the size past which a reply is ignored. A full Arma 3 server sends about 2 kB.
	maxReply = 16 << 10
	// maxChallenges bounds how often a server can have a question repeated.
	maxChallenges = 3
)

// The byte that says what a packet is. It follows the header.
const (
	kindInfoRequest    = 'T'
	kindPlayersRequest = 'U'
	kindChallenge      = 'A'
	kindInfo           = 'I'
	kindPlayers        = 'D'
)

// header starts each packet that is not split. Neither game splits its replies.
const header = "\xff\xff\xff\xff"

// Query asks the server at a UDP address, such as 127.0.0.1:2303, and hears no other. It returns within
// 4 s. It fails if no sound info comes. If only the list of players is missing, Answer.Listed is false.
func Query(ctx context.Context, address string) (Answer, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", address)
	if err != nil {
		return Answer{}, fmt.Errorf("cannot send a Steam query: %w", err)
	}
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()

	answer, err := ask(conn, string(kindInfoRequest)+"Source Engine Query\x00", "", readInfo)
	if err != nil {
		return Answer{}, fmt.Errorf("%s does not answer the Steam query: %w", address, err)
	}
	const askForChallenge = "\xff\xff\xff\xff"
	answer.Names, err = ask(conn, string(kindPlayersRequest), askForChallenge, readPlayers)
	answer.Listed = err == nil
	return answer, nil
}

// ask sends a request, and returns the first reply that read accepts. It repeats the request with any challenge that comes.
func ask[T any](conn net.Conn, request, challenge string, read func([]byte) (T, bool)) (T, error) {
	var none T
	if err := conn.SetDeadline(time.Now().Add(replyWithin)); err != nil {
		return none, err
	}
	buffer := make([]byte, 1<<16) // holds any datagram; Windows makes an error of one that does not fit
	for range 1 + maxChallenges {
		if _, err := conn.Write([]byte(header + request + challenge)); err != nil {
			return none, err
		}
		for {
			size, err := conn.Read(buffer)
			if err != nil {
				return none, err
			}
			packet, sound := bytes.CutPrefix(buffer[:size], []byte(header))
			if !sound || size > maxReply {
				continue
			}
			if len(packet) == 5 && packet[0] == kindChallenge {
				challenge = string(packet[1:])
				break
			}
			if value, ok := read(packet); ok {
				return value, nil
			}
		}
	}
	return none, errors.New("it sends only challenges")
}

// Answer is what a server says of itself.
type Answer struct {
	// Name is the server's name in the game's browser.
	Name    string
	Map     string
	Mission string
	Version string
	State   State
	// Port is the game's port, or 0 if the server does not say.
	Port int
	// Players counts everyone who is connected. Arma 2 OA includes the HCs.
	Players    int
	MaxPlayers int
	// Names are the players' names, if Listed. One who is still connecting may have an empty name.
	Names  []string
	Listed bool
}

// People returns how many of the players are not HCs. Each of hcNames excuses one player, so that a person who
// takes an HC's name still counts. In doubt it counts too many: a player who is not listed is a person.
func (a Answer) People(hcNames []string) int {
	people := max(a.Players, len(a.Names))
	names := slices.Clone(a.Names)
	for _, hc := range hcNames {
		if i := slices.Index(names, hc); i >= 0 {
			names = slices.Delete(names, i, i+1)
			people--
		}
	}
	return people
}

// State is the phase that a server is in.
type State string

// The states. Unknown means that the server named none.
const (
	Unknown    State = ""
	NoMission  State = "no mission"
	Choosing   State = "choosing a mission"
	Editing    State = "editing a mission"
	Roles      State = "assigning roles"
	Sending    State = "sending the mission"
	Loading    State = "loading"
	Briefing   State = "briefing"
	Playing    State = "playing"
	Debriefing State = "debriefing"
	Aborted    State = "aborted"
)

// states is indexed by the digit of the keyword "s".
var states = [10]State{NoMission, Choosing, Editing, Roles, Sending, Loading, Briefing, Playing, Debriefing, Aborted}
