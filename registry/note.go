package registry

import (
	"encoding/json"
	"time"
)

// Note is a small value that one node authors, and the others cache in memory. It never goes through Raft.
type Note struct {
	Node string `json:"-"`
	// Age is how long ago the node set it. A note outlasts its node, so check this.
	Age   time.Duration   `json:"age"`
	Value json.RawMessage `json:"value"`
}
