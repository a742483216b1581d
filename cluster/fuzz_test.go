package cluster

import (
	"net"
	"testing"

	"github.com/hashicorp/memberlist"
)

// FuzzGossip gives a member another node's metadata and message. Neither may move it to another fleet.
func FuzzGossip(f *testing.F) {
	node := run(f, testConfig(f, "alpha"))
	me, d := node.dataDir.Identity(), delegate{Node: node.Node}
	// The fleet's id is new with each run, so the test puts it in.
	f.Add([]byte(`{"i":"AAAAAAAAAAAAAAAA","n":"beta","r":7463,"s":1}`), byte(messageFarewell), []byte(`{"i":"AAAAAAAAAAAAAAAA","n":"beta"}`))
	f.Add([]byte(`{"i":"AAAAAAAAAAAAAAAA","n":"beta","f":"BBBBBBBBBBBBBBBB","m":true}`), byte(messageApplication), []byte("news"))
	// Its loops would call the made-up peers.
	node.stop(nil)
	_ = node.listener.Close()
	node.loops.Wait()
	f.Fuzz(func(t *testing.T, nodeMeta []byte, kind byte, body []byte) {
		peer := &memberlist.Node{Name: "run", Addr: net.IPv4(127, 0, 0, 1), Meta: nodeMeta}
		if d.NotifyMerge([]*memberlist.Node{peer}) == nil {
			d.NotifyJoin(peer)
		}
		d.NotifyMsg(body)
		d.NotifyMsg(node.frame(kind, body))
		if status := node.Status(); status.Fleet != me.Fleet || node.members(node.raftStatus())[me.ID].State != StateAlive {
			t.Fatalf("it now has %+v", status)
		}
		d.NotifyLeave(peer)
		clear(node.peers.farewells)
	})
}
