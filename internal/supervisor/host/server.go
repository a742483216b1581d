package host

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"
	"time"

	"hcd/internal/game"
	"hcd/internal/game/steam"
	"hcd/internal/supervisor"
)

// readLogEvery is how often the log of a server that answers its query is read.
const readLogEvery = 5 * time.Second

// serverWatch gathers what is known of the game server beyond its process: its log, its query and its port.
type serverWatch struct {
	*tracked
	queryAddress string
	log          serverLog
	logReadAt    time.Time
	querier      querier
	portBusy     bool
	// followed is the process that the log and the query are about.
	followed supervisor.Process
}

func newServerWatch(server *tracked, config *supervisor.Server, saved hostState, process supervisor.Process) *serverWatch {
	log := serverLog{configured: config.Log, path: saved.Log, port: server.Port, keep: config.KeepLogs}
	return &serverWatch{tracked: server, queryAddress: config.Query, log: log, followed: process}
}

// look adds to what the host knows of the server's process.
func (w *serverWatch) look(ctx context.Context, local *supervisor.Local) {
	var game Process
	if len(w.games) > 0 {
		game = w.games[0]
	}
	if local.Scanned {
		w.portBusy = len(w.games) == 0 && isPortBusy(w.ip(), w.Port)
	}
	local.PortBusy = w.portBusy
	switch {
	case game.Process == w.followed:
		if w.querier.answer == nil || time.Since(w.logReadAt) >= readLogEvery {
			w.readLog()
		}
		local.Run = w.log.run
	case len(w.games) == 0:
		w.readLog()
		local.Run = w.log.run
	default:
		// The log may already be the successor's, so the lost run is told as it was last read.
		if w.followed != (supervisor.Process{}) {
			local.Run = w.log.run
		}
		w.log.begin(game.Started)
	}
	if game.Process != w.followed {
		w.followed = game.Process
		w.querier = querier{}
	}
	local.Answer = w.ask(ctx)
}

// ask returns the latest answer. At an address that hcd has chosen itself, another server may be the one that answers.
func (w *serverWatch) ask(ctx context.Context) *steam.Answer {
	usual := net.JoinHostPort(cmp.Or(w.ip(), loopback), strconv.Itoa(cmp.Or(w.log.queryPort, w.Port+1)))
	w.querier.poll(ctx, cmp.Or(w.queryAddress, usual))
	answer := w.querier.answer
	if answer != nil && w.queryAddress == "" && cmp.Or(answer.Port, w.Port) != w.Port {
		return nil
	}
	return answer
}

// ip returns the one address of this host that the server listens on, or "".
func (w *serverWatch) ip() string {
	if len(w.games) > 0 {
		return ownIP(w.games[0].Command.IP)
	}
	return ownIP(game.ReadCommand(w.Start).IP)
}

func (w *serverWatch) readLog() {
	w.logReadAt = time.Now()
	switch {
	case w.log.path != "":
	case len(w.games) > 0:
		w.log.find(w.games[0].Command, w.games[0].logFolder())
	default:
		command := game.ReadCommand(w.Start)
		command.Program = w.Game()
		w.log.find(command, command.LogFolder(w.folder(), os.Getenv("LOCALAPPDATA")))
	}
	w.log.read()
}
