package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/net"

	"hcd/internal/game/steam"
)

// queryEvery is the least time between two Steam queries.
const queryEvery = time.Second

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
func isPortBusy(port int) bool {
	sockets, _ := gopsutil.ConnectionsWithoutUids("udp")
	if slices.ContainsFunc(sockets, func(socket gopsutil.ConnectionStat) bool { return int(socket.Laddr.Port) == port }) {
		return true
	}
	probe, err := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", port))
	if err == nil {
		probe.Close()
	}
	return errors.Is(err, errPortInUse)
}
