package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"hcd/internal/game"
	"hcd/internal/sim"
)

const (
	// The match runs four times as fast as a real one, so that rosters come often enough for short tests.
	matchStep = 4 * tick
	// An HC with no pulse for frozenAfter stops reporting.
	frozenAfter = 10 * tick
)

// server is a game server's process. It takes HCs on its port's number in TCP.
type server struct {
	*process
	log   *os.File
	match *sim.Match
	// done holds the orders that have been carried out, of those that happen once.
	done Orders
	// joinedFor is for how long the match has had an HC.
	joinedFor time.Duration

	mu     sync.Mutex
	guests []*guest
}

// guest is an HC that has connected.
type guest struct {
	pulse
	heard time.Time
	gone  bool
	// seat is its index in the match once it has joined, and units what it was given there.
	joined bool
	seat   int
	units  int
}

func (p *process) playServer(arguments []string) error {
	s := &server{process: p, done: Orders{Match: p.orders.Load().Match}}
	address := fmt.Sprint("127.0.0.1:", p.command.Port)
	port, portErr := net.ListenPacket("udp", address)
	query, queryErr := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", p.command.Port+1))
	lobby, lobbyErr := net.Listen("tcp", address)
	if err := errors.Join(portErr, queryErr, lobbyErr, s.openLog(arguments)); err != nil {
		return err
	}
	defer port.Close()
	s.match = sim.New(sim.Config{Seed: rand.Uint64N(1e9), Server: p.orders.Load().Bridge, World: "Chernarus", Lifelike: p.orders.Load().Lifelike})
	go s.answerQueries(query)
	go s.admit(lobby)
	for ; ; time.Sleep(tick) {
		orders := p.orders.Load()
		if orders.Log != s.done.Log {
			fmt.Fprintln(s.log, orders.Log)
			s.done.Log = orders.Log
		}
		if orders.Crash {
			fmt.Fprint(s.log, crashLines)
			return errors.New("access violation")
		}
		if s.playing(orders) && !orders.Freeze && !orders.NoScripts {
			s.play(orders)
		}
	}
}

const crashLines = `=======================================================
-------------------------------------------------------
Exception code: C0000005 ACCESS_VIOLATION at 1BD2262B
Version 1.64.144629
Fault address:  1BD2262B 01:0001162B C:\Arma\@hive\HiveExt.dll
=======================================================
`

// openLog appends a header to the RPT log in -profiles=, as Arma 2 OA does.
func (s *server) openLog(arguments []string) (err error) {
	folder := s.command.LogFolder(".", ".")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	s.log, err = os.OpenFile(filepath.Join(folder, game.ProgramName(arguments[0])+".RPT"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	rule := strings.Repeat("=", 69)
	fmt.Fprintf(s.log, "%s\n== %s\n== %s\n%[1]s\n", rule, arguments[0], strings.Join(arguments, " "))
	fmt.Fprintf(s.log, "Exe timestamp: 2017/12/01 12:00:00\nCurrent time:  %s\n\nVersion 1.64.144629\n", time.Now().Format("2006/01/02 15:04:05"))
	fmt.Fprintf(s.log, "Initializing Steam server - Game Port: %d, Steam Query Port: %d\n", s.command.Port, s.command.Port+1)
	return nil
}

// playing reports whether a mission runs. Without -autoInit, it takes a first client to start one.
func (s *server) playing(orders *Orders) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loaded(orders) && !orders.Loading && (s.command.AutoInit || len(s.guests)+orders.People > 0)
}

func (s *server) play(orders *Orders) {
	if orders.Match != s.done.Match {
		s.match.Restart()
		s.done.Match = orders.Match
		s.done.Ended = false
	}
	s.match.SetPeople(orders.People)
	if orders.Lifelike {
		s.prove(orders)
	}
	s.seatGuests(orders)
	s.match.Step(matchStep)
	if orders.Ended && !s.done.Ended {
		s.done.Ended = s.match.End("WEST") == nil
	}
}

// prove plays the scripts' checks, and the AI that they let hcd place.
func (s *server) prove(orders *Orders) {
	const provedAfter = 30 * matchStep
	if len(s.match.HCs()) > 0 {
		s.joinedFor += matchStep
	}
	state := "waiting"
	placing := []any{}
	if s.joinedFor >= provedAfter {
		state = "passed"
		placing = []any{"town", "static", "team", "patrol"}
	}
	var checks []any
	for _, name := range []string{"echo", "timer", "hooks", "isNil", "marks", "hcs"} {
		checks = append(checks, []any{name, state})
	}
	s.match.SetFacts([]any{"checks", checks}, []any{"placing", placing})
	if s.joinedFor == provedAfter {
		const faster = 8
		s.match.Follow(sim.NewPlan(orders.Seed, 100*time.Hour).Compressed(faster))
	}
}

func (s *server) seatGuests(orders *Orders) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.guests {
		if !g.joined {
			name, pid := g.inGame(orders)
			g.seat = s.match.Join(name, pid, g.Orders.Bridge)
			g.joined = true
		}
		switch {
		case g.gone || g.Orders.Dropped:
			s.match.Set(g.seat, sim.Dropped)
		case time.Since(g.heard) > frozenAfter:
			s.match.Set(g.seat, sim.Frozen)
		case g.units > g.Orders.Units:
			s.match.Set(g.seat, sim.Crashed) // which takes its groups
			g.units = 0
		case g.units < g.Orders.Units:
			s.match.Create([]int{s.match.HCs()[g.seat].Owner}, sim.Group{Size: g.Orders.Units - g.units, Life: time.Hour})
			g.units = g.Orders.Units
		default:
			s.match.Set(g.seat, sim.Running)
		}
	}
}

// inGame returns what the game shows of an HC.
func (g *guest) inGame(orders *Orders) (name string, pid int) {
	if orders.Arma3 {
		return "headlessclient", g.PID
	}
	return g.Name, 0
}

func (s *server) admit(lobby net.Listener) {
	for {
		conn, err := lobby.Accept()
		if err != nil {
			return
		}
		go s.listenTo(conn)
	}
}

func (s *server) listenTo(conn net.Conn) {
	defer conn.Close()
	g := new(guest)
	for pulses := json.NewDecoder(conn); !g.gone; {
		var next pulse
		err := pulses.Decode(&next)
		s.mu.Lock()
		if g.heard.IsZero() && err == nil {
			s.guests = append(s.guests, g)
		}
		g.pulse = next
		g.heard = time.Now()
		g.gone = err != nil
		s.mu.Unlock()
	}
}
