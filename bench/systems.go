package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// key is what a weight is stored under. No HC bears the name, so no match is skewed.
const key = "spare"

// weight differs each time, so that no write can be skipped.
func weight() string { return fmt.Sprintf("%.4f", 1+rand.Float64()) }

type hcd struct{}

func (hcd) String() string { return "hcd" }

func (h hcd) command(n *node, all []*node) ([]string, error) {
	settings := n.dir + ".yaml"
	command := []string{
		h.String(), "agent", "--config", settings, "--data-dir", n.dir,
		"--http", n.api, "--bridge", n.bridge, "--gossip", n.gossip, "--raft", n.raft,
	}
	if n != all[0] {
		command = append(command, "--join", all[0].gossip)
	}
	return command, os.WriteFile(settings, []byte("name: "+n.name), 0o600)
}

type hcdStatus struct {
	Leader string
	Nodes  []hcdMember
}

type hcdMember struct {
	Name, State string
	Voter       bool
}

func (hcd) status(ctx context.Context, n *node) (hcdStatus, error) {
	return getJSON[hcdStatus](ctx, n, "/v1/status")
}

func (h hcd) leads(ctx context.Context, n *node, voters int) bool {
	status, _ := h.status(ctx, n)
	voting := slices.DeleteFunc(status.Nodes, func(m hcdMember) bool { return !m.Voter })
	return status.Leader == n.name && len(voting) == voters
}

func (hcd) write(ctx context.Context, n *node) error {
	_, err := request(ctx, n, http.MethodPost, "/v1/weight", `{"name":"`+key+`","weight":`+weight()+`}`)
	return err
}

func (h hcd) seesAlive(ctx context.Context, n, other *node) (bool, error) {
	status, err := h.status(ctx, n)
	return slices.ContainsFunc(status.Nodes, func(m hcdMember) bool { return m.Name == other.name && m.State == "alive" }), err
}

// etcd is called over gRPC, without the retry layers of its client library.
type etcd struct{}

func (etcd) String() string { return "etcd" }

func (etcd) command(n *node, all []*node) ([]string, error) {
	var members []string
	for _, member := range all {
		members = append(members, member.name+"=http://"+member.raft)
	}
	return []string{
		"etcd", "--name", n.name, "--data-dir", n.dir, "--initial-cluster", strings.Join(members, ","),
		"--listen-client-urls", "http://" + n.api, "--advertise-client-urls", "http://" + n.api,
		"--listen-peer-urls", "http://" + n.raft, "--initial-advertise-peer-urls", "http://" + n.raft,
	}, nil
}

// etcdConnections holds one connection for each run of a node.
var etcdConnections sync.Map

func (etcd) connection(n *node) *grpc.ClientConn {
	conn, known := etcdConnections.Load(n.cmd)
	if !known {
		// It fails only for a malformed address.
		conn, _ = grpc.NewClient("passthrough:///"+n.api, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
		etcdConnections.Store(n.cmd, conn)
	}
	return conn.(*grpc.ClientConn)
}

func (e etcd) leads(ctx context.Context, n *node, _ int) bool {
	status, err := etcdserverpb.NewMaintenanceClient(e.connection(n)).Status(ctx, &etcdserverpb.StatusRequest{})
	return err == nil && status.Leader == status.Header.MemberId
}

func (e etcd) write(ctx context.Context, n *node) error {
	_, err := etcdserverpb.NewKVClient(e.connection(n)).Put(ctx, &etcdserverpb.PutRequest{Key: []byte(key), Value: []byte(weight())})
	return err
}

// read asks no other node.
func (e etcd) read(ctx context.Context, n *node) error {
	found, err := etcdserverpb.NewKVClient(e.connection(n)).Range(ctx, &etcdserverpb.RangeRequest{Key: []byte(key), Serializable: true})
	if err == nil && found.Count != 1 {
		err = fmt.Errorf("%s has no %s", n.name, key)
	}
	return err
}

type consul struct{}

func (consul) String() string { return "Consul" }

func (consul) command(n *node, all []*node) ([]string, error) {
	port := func(address string) uint16 { return netip.MustParseAddrPort(address).Port() }
	var peers []string
	for _, peer := range all {
		if peer != n {
			peers = append(peers, peer.gossip)
		}
	}
	settings, err := json.Marshal(map[string]any{
		"node_name": n.name, "data_dir": n.dir, "bind_addr": "127.0.0.1",
		"server": true, "bootstrap_expect": len(all), "retry_join": peers, "retry_interval": "200ms",
		"ports":                map[string]any{"http": port(n.api), "server": port(n.raft), "serf_lan": port(n.gossip), "serf_wan": -1, "dns": -1},
		"disable_update_check": true,
	})
	if err != nil {
		return nil, err
	}
	return []string{"consul", "agent", "-config-file", n.dir + ".json"}, os.WriteFile(n.dir+".json", settings, 0o600)
}

func (consul) leads(ctx context.Context, n *node, voters int) bool {
	leader, _ := getJSON[string](ctx, n, "/v1/status/leader")
	peers, _ := getJSON[[]string](ctx, n, "/v1/status/peers")
	return leader == n.raft && len(peers) == voters
}

func (consul) write(ctx context.Context, n *node) error {
	_, err := request(ctx, n, http.MethodPut, "/v1/kv/"+key, weight())
	return err
}

// read asks no other node.
func (consul) read(ctx context.Context, n *node) error {
	_, err := request(ctx, n, http.MethodGet, "/v1/kv/"+key+"?stale&raw", "")
	return err
}

func (consul) seesAlive(ctx context.Context, n, other *node) (bool, error) {
	type member struct {
		Name   string
		Status int
	}
	const alive = 1
	members, err := getJSON[[]member](ctx, n, "/v1/agent/members")
	return slices.Contains(members, member{other.name, alive}), err
}

// web keeps its connections open, and asks for no compression.
var web = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func request(ctx context.Context, n *node, method, path, body string) ([]byte, error) {
	r, err := http.NewRequestWithContext(ctx, method, "http://"+n.api+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := web.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s with %s: %s", n.name, path, response.Status, reply)
	}
	return reply, err
}

func getJSON[T any](ctx context.Context, n *node, path string) (value T, err error) {
	reply, err := request(ctx, n, http.MethodGet, path, "")
	if err == nil {
		err = json.Unmarshal(reply, &value)
	}
	return value, err
}
