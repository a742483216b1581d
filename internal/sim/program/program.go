// Package program plays a game's process: a game server around a sim.Match, an HC, or a launcher.
//
// It takes a real game's command line, with -director=ADDRESS added. The director, which is a test or the
// demo, sends it Orders. The process ends when the director hangs up, so none is left behind.
package program

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hcd/internal/game"
)

// tick is how often a process acts.
const tick = 50 * time.Millisecond

// The names under which a process that is no HC greets its director. A launcher adds the name of its game.
const (
	Server   = "server"
	Launcher = "launcher of "
)

// Hello is a process's one message to its director.
type Hello struct {
	PID  int
	Name string
}

// Orders say how a process behaves from now on. With the zero value and a Bridge, it is healthy.
type Orders struct {
	// Bridge is the node that the game calls.
	Bridge string
	// Load is the time from its start until the server's mission runs, an HC connects, or a launcher starts its game.
	Load time.Duration
	// Hang keeps it loading, with no sign of life.
	Hang bool
	// Freeze stops all that it does. Its process and its connections stay.
	Freeze bool
	// Crash ends it with an error. A server first writes an access violation in HiveExt.dll to its log.
	Crash bool

	// Units is how much AI an HC holds. Dropped takes it out of the roster.
	Units   int
	Dropped bool

	// The rest is for the server.
	People int
	// NoScripts stops the rosters, and NoQuery the answers to the Steam query.
	NoScripts bool
	NoQuery   bool
	// Loading takes it out of its mission, as an admin's #restart does.
	Loading bool
	// A change of Match begins a new one, and Ended ends the present one.
	Match int
	Ended bool
	// Arma3 gives all HCs one name in the game, and adds their process ids to the roster.
	Arma3 bool
	// Lifelike is as in sim.Config, and has the rosters carry checks. They pass soon after an HC has joined, and the plan of Seed then begins.
	Lifelike bool
	Seed     uint64
	// Log is written to its log whenever it changes.
	Log string
}

// process is what every role has.
type process struct {
	command game.Command
	started time.Time
	orders  atomic.Pointer[Orders]
}

// Run plays the role that a command line gives. With -launch=GAME it is a launcher, which -stay keeps
// running. With -hook=NAME it is a hook, which ends once it has loaded.
func Run(arguments []string) error {
	p := &process{command: game.ReadCommand(arguments), started: time.Now()}
	name := Server
	if p.command.Role == game.HC {
		name = p.command.Name
	}
	launched := option(arguments, "-launch")
	if launched != "" {
		name = Launcher + name
	}
	hook := option(arguments, "-hook")
	if err := p.obey(option(arguments, "-director"), cmp.Or(hook, name)); err != nil {
		return err
	}
	fmt.Println("started with", arguments[1:])
	switch {
	case hook != "":
		return p.load()
	case launched != "":
		return p.launch(launched, arguments[1:])
	case p.command.Role == game.HC:
		return p.playHC()
	}
	return p.playServer(arguments)
}

func option(arguments []string, key string) string {
	for _, argument := range arguments {
		if value, found := strings.CutPrefix(argument, key+"="); found {
			return value
		}
	}
	return ""
}

// obey returns once the first orders have come.
func (p *process) obey(director, name string) error {
	conn, err := net.Dial("tcp", director)
	if err != nil {
		return err
	}
	lines := json.NewDecoder(conn)
	receive := func() error {
		var orders Orders
		err := lines.Decode(&orders)
		p.orders.Store(&orders)
		return err
	}
	if err := errors.Join(json.NewEncoder(conn).Encode(Hello{PID: os.Getpid(), Name: name}), receive()); err != nil {
		return err
	}
	go func() {
		for receive() == nil {
		}
		os.Exit(0)
	}()
	return nil
}

func (p *process) loaded(orders *Orders) bool {
	return !orders.Hang && time.Since(p.started) >= orders.Load
}

// load takes the time that the orders give, and fails if they say so.
func (p *process) load() error {
	for !p.loaded(p.orders.Load()) {
		time.Sleep(tick)
	}
	if p.orders.Load().Crash {
		return errors.New("it was told to fail")
	}
	return nil
}

func (p *process) launch(program string, arguments []string) error {
	if err := p.load(); err != nil {
		return err
	}
	isOwn := func(argument string) bool { return strings.HasPrefix(argument, "-launch=") }
	cmd := exec.Command(program, slices.DeleteFunc(slices.Clone(arguments), isOwn)...)
	if err := cmd.Start(); err != nil || !slices.Contains(arguments, "-stay") {
		return err
	}
	_ = cmd.Wait()
	select {} // until the director hangs up
}

// pulse is what an HC tells its server at each tick.
type pulse struct {
	Hello
	Orders Orders
}

// playHC joins its server once. Like a real HC, it stays up when that server has gone, and joins no other.
func (p *process) playHC() error {
	var server net.Conn
	for ; ; time.Sleep(tick) {
		switch orders := p.orders.Load(); {
		case orders.Crash:
			return errors.New("no Steam is signed in")
		case orders.Freeze || !p.loaded(orders):
		case server == nil:
			server, _ = net.Dial("tcp", fmt.Sprint("127.0.0.1:", p.command.Port))
		default:
			_ = json.NewEncoder(server).Encode(pulse{Hello: Hello{PID: os.Getpid(), Name: p.command.Name}, Orders: *orders})
		}
	}
}
