package host

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/net"

	"hcd/internal/game/steam"
)

const (
	// queryEvery is the least time between two Steam queries.
	queryEvery = time.Second
	loopback   = "127.0.0.1"
)

// querier asks the game server in the background, since one that is frozen would hold every step up.
type querier struct {
	// answer is nil unless the latest query was answered.
	answer  *steam.Answer
	pending chan *steam.Answer
	asked   time.Time
}

// poll takes the result of the last query, and begins the next.
func (q *querier) poll(ctx context.Context, address string) {
	select {
	case q.answer = <-q.pending:
		q.pending = nil
	default:
	}
	if q.pending != nil || time.Since(q.asked) < queryEvery {
		return
	}
	result := make(chan *steam.Answer, 1)
	q.pending = result
	q.asked = time.Now()
	go func() {
		if answer, err := steam.Query(ctx, address); err == nil {
			result <- &answer
		} else {
			result <- nil
		}
	}()
}

// isPortBusy tries the port on loopback only, where no firewall asks the user. Windows allows that even
// while another program has the port on all addresses, so the system's table is read as well.
// A server with an ip of its own can share its port with one that has another.
func isPortBusy(ip string, port int) bool {
	sockets, _ := gopsutil.ConnectionsWithoutUids("udp")
	isInTheWay := func(socket gopsutil.ConnectionStat) bool {
		return int(socket.Laddr.Port) == port && !areApart(ip, socket.Laddr.IP)
	}
	if slices.ContainsFunc(sockets, isInTheWay) {
		return true
	}
	if ip != "" {
		return false
	}
	probe, err := net.ListenPacket("udp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err == nil {
		probe.Close()
	}
	return errors.Is(err, errPortInUse)
}
