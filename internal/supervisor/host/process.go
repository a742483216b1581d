package host

import (
	"cmp"
	"net"
	"slices"
	"strings"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
)

// Process is a process of this host, with what its command line says.
type Process struct {
	supervisor.Process
	Started time.Time
	Command game.Command

	// arguments start with the program.
	arguments []string
	// programs are the file names that it may go by: a link, a script or Wine each add one.
	programs []string
}

// Find returns the processes of these targets.
func Find(targets []supervisor.Target) ([]Process, error) {
	return list(func(p Process) bool { return slices.ContainsFunc(targets, p.Is) })
}

// list returns the processes that are wanted, oldest first. It leaves out those that this user may not read.
func list(wanted func(Process) bool) (found []Process, err error) {
	pids, err := gopsutil.Pids()
	for _, pid := range pids {
		// Taken first, so that an id which is reused meanwhile can only give a process that has ended.
		identity, started, running := identify(int(pid))
		if !running {
			continue
		}
		p := Process{Process: identity, Started: started}
		p.arguments = commandLineOf(p.system())
		if len(p.arguments) == 0 {
			continue
		}
		p.Command = game.ReadCommand(p.arguments)
		p.programs = programsOf(p)
		if wanted(p) {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b Process) int { return cmp.Compare(a.Born, b.Born) })
	return found, err
}

func (p Process) system() *gopsutil.Process { return &gopsutil.Process{Pid: int32(p.PID)} }

func alive(process supervisor.Process) bool {
	identity, _, running := identify(process.PID)
	return running && identity == process
}

// Is reports whether the process is that target's, and not that of another server on this host.
func (p Process) Is(target supervisor.Target) bool {
	if !p.runsProgramOf(target) {
		return false
	}
	start := game.ReadCommand(target.Start)
	// A start with no -port= makes a process with none, wherever the game takes its port from.
	bothWithoutPort := p.Command.Port == 0 && start.Port == 0 && !target.HasLauncher()
	if p.port() != target.Port && !bothWithoutPort {
		return false
	}
	if target.IsServer() {
		isPlayers := p.Command.Role == game.Player && start.Role != game.Player // with -server, both run one program
		isClient := p.Command.Role == game.HC || p.Command.Connect != ""        // its -client may be in a -par= file
		return !isPlayers && !isClient && !areApart(start.IP, p.Command.IP)
	}
	sameHost := start.Connect == "" || p.Command.Connect == "" || otherHost(start.Connect) == otherHost(p.Command.Connect)
	return p.name() == target.Name && sameHost && !areApart(start.Connect, p.Command.Connect)
}

func (p Process) runsProgramOf(target supervisor.Target) bool {
	return slices.ContainsFunc(p.programs, target.IsGame)
}

func (p Process) name() string { return literal.Name(p.Command.Name) }
func (p Process) port() int    { return cmp.Or(p.Command.Port, game.DefaultPort) }

// areApart reports whether two addresses are certainly not the same one. Servers with an -ip= each can share a port.
func areApart(a, b string) bool {
	x, y := net.ParseIP(a), net.ParseIP(b)
	return x != nil && y != nil && !x.IsUnspecified() && !y.IsUnspecified() && x.IsLoopback() == y.IsLoopback() && !x.Equal(y)
}

// ownIP returns ip if that is one address of this host, and else "".
func ownIP(ip string) string {
	if net.ParseIP(ip) == nil || otherHost(ip) != "" {
		return ""
	}
	return ip
}

// otherHost returns the host that an HC connects to, or "" if that is this host.
func otherHost(connect string) string {
	connect = strings.ToLower(connect)
	ip := net.ParseIP(connect)
	if connect == "" || connect == "localhost" || ip.IsLoopback() {
		return ""
	}
	own, _ := net.InterfaceAddrs()
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.Equal(ip) {
			return ""
		}
	}
	return connect
}
