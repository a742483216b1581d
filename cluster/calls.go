package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// Nodes call each other with HTTP on the --raft port, inside its TLS.
const (
	callRaftStatus = "/outlook"
	callApply      = "/apply"
	callRemove     = "/remove"
	callHistory    = "/history"
	callStartOver  = "/start-over"

	maxCallBody = 32 << 20
)

// answer carries out a call on this node, whichever node made it.
func (n *Node) answer(call string, body []byte) ([]byte, error) {
	switch call {
	case callRaftStatus:
		return json.Marshal(n.ownRaftStatus())
	case callApply:
		return n.applyHere(body)
	case callRemove:
		return nil, n.removeHere(string(body))
	case callHistory:
		return n.history(string(body))
	case callStartOver:
		return nil, n.discardLog(string(body))
	default:
		return nil, errors.New("unknown call " + call)
	}
}

func (n *Node) newServer() *http.Server {
	return &http.Server{
		ReadTimeout: time.Minute, ErrorLog: n.libraryLog(),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCallBody))
			if err == nil {
				body, err = n.answer(r.URL.Path, body)
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			_, _ = w.Write(body)
		}),
	}
}

// newClient returns a client that finds hosts by peer.host.
func (n *Node) newClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			for _, p := range n.peers.all() {
				if address == p.host()+":80" {
					return n.dial(ctx, protocolCalls, p)
				}
			}
			return nil, errors.New("the node is down")
		},
	}}
}

// host keeps a pooled connection to one run of a node, under one id.
func (p peer) host() string { return p.node.Name + "." + p.ID }

func (n *Node) call(ctx context.Context, p peer, call string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+p.host()+call, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := n.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("node %s does not answer at %s: %w", p.Name, p.raftAddress(), errors.Unwrap(err))
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxCallBody))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("node %s: %s", p.Name, strings.TrimSpace(string(reply)))
	}
	return reply, err
}

// ask returns a peer's raftStatus.
func (n *Node) ask(ctx context.Context, p peer) (theirs raftStatus, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := n.call(ctx, p, callRaftStatus, nil)
	if err == nil {
		err = json.Unmarshal(reply, &theirs)
	}
	return theirs, err
}
