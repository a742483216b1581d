package program

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// Process is one run of a game, a launcher or a hook.
type Process struct {
	Hello
	Started time.Time
	Ended   bool
	EndedAt time.Time

	orders Orders
	conn   net.Conn
}

// Director gives the processes of one game server and its HCs their orders. It is safe for concurrent use.
type Director struct {
	// Program is the stand-in's path, as its processes see it.
	Program string
	Port    int
	// Close ends every process.
	Close func()

	bridge  string
	address string

	mu    sync.Mutex
	plans map[string]Orders
	runs  []*Process
}

// NewDirector starts no process. The games will call that bridge, unless their orders name another.
func NewDirector(path string, port int, bridge string) (*Director, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	d := &Director{Program: path, Port: port, Close: cancel, bridge: bridge, address: listener.Addr().String(), plans: map[string]Orders{}}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			context.AfterFunc(ctx, func() { conn.Close() })
			go d.direct(conn)
		}
	}()
	return d, nil
}

// Command returns the command line of the Server, or of an HC. The server's log is in srv, in its working folder.
func (d *Director) Command(name string) []string {
	command := []string{d.Program, fmt.Sprint("-port=", d.Port), "-director=" + d.address}
	if name == Server {
		return append(command, "-config=server.cfg", "-profiles=srv", "-autoInit")
	}
	return append(command, "-client", "-connect=127.0.0.1", "-name="+name)
}

// Hook returns the command line of a hook whose runs have that name.
func (d *Director) Hook(name string) []string {
	return []string{d.Program, "-hook=" + name, "-client", "-director=" + d.address}
}

// Plan changes the orders that the coming processes of that name start with.
func (d *Director) Plan(name string, change func(*Orders)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	orders := d.planOf(name)
	change(&orders)
	d.plans[name] = orders
}

func (d *Director) planOf(name string) Orders {
	if orders, planned := d.plans[name]; planned {
		return orders
	}
	return Orders{Bridge: d.bridge}
}

// Set changes the orders of the processes of that name which run now.
func (d *Director) Set(name string, change func(*Orders)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, run := range d.runs {
		if run.Name == name && !run.Ended {
			change(&run.orders)
			_ = json.NewEncoder(run.conn).Encode(run.orders)
		}
	}
}

// Runs returns every process that has had that name, oldest first.
func (d *Director) Runs(name string) (runs []Process) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, run := range d.runs {
		if run.Name == name {
			runs = append(runs, *run)
		}
	}
	return runs
}

// Alive returns those of them that have not ended.
func (d *Director) Alive(name string) []Process {
	return slices.DeleteFunc(d.Runs(name), func(run Process) bool { return run.Ended })
}

func (d *Director) direct(conn net.Conn) {
	run := &Process{Started: time.Now(), conn: conn}
	if json.NewDecoder(conn).Decode(&run.Hello) != nil {
		return
	}
	d.mu.Lock()
	run.orders = d.planOf(run.Name)
	d.runs = append(d.runs, run)
	_ = json.NewEncoder(conn).Encode(run.orders)
	d.mu.Unlock()

	_, _ = io.Copy(io.Discard, conn)
	d.mu.Lock()
	defer d.mu.Unlock()
	run.Ended = true
	run.EndedAt = time.Now()
}
