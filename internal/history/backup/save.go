package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"hcd/internal/english"
	"hcd/internal/history"
	"hcd/internal/wholefile"
)

// Save fetches a backup and writes it to a file. It replaces only an earlier backup, and never with a worse one.
func Save(path string, fetch func(io.Writer) error) (*Backup, error) {
	var earlier *Backup
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0) {
		earlier, err = Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s is there already and is not a whole backup, so it is left alone: give another name", path)
		}
	}
	var content bytes.Buffer
	if err := fetch(&content); err != nil {
		return nil, fmt.Errorf("nothing was saved: %w", err)
	}
	fresh, err := parse(content.Bytes())
	if err != nil {
		return nil, fmt.Errorf("nothing was saved: the agent's answer %w", err)
	}
	if err := fresh.canReplace(earlier); err != nil {
		return nil, fmt.Errorf("%s is left alone, because it has history that the new backup would lack: %w. Keep that file, and give another name", path, err)
	}
	return fresh, wholefile.Write(path, content.Bytes(), 0o600)
}

func (b *Backup) canReplace(earlier *Backup) error {
	if earlier == nil || !earlier.HasHistory {
		return nil
	}
	origin := b.History.Origin
	isOrigin := origin != history.Origin{} && origin.ID == earlier.History.ID
	// The histories that older releases made have no ID, so only their nodes' names tell them apart.
	isSame := b.History.ID == earlier.History.ID && (b.History.ID != "" || b.Node == earlier.Node)
	related := isOrigin || isSame
	switch {
	case !b.HasHistory:
		return errors.New("the node's history cannot be read (" + b.HistoryFault + ")")
	case isOrigin && earlier.Time.After(origin.Time):
		return errors.New("the node was restored from an older backup, of " + origin.Time.Local().Format(time.DateTime))
	case !related && b.Node != earlier.Node:
		return fmt.Errorf("it is of node %q, and this is node %q", earlier.Node, b.Node)
	case !related:
		return errors.New("the node's history has started afresh since then, as it does when history.db is damaged, deleted or restored")
	case b.History.DamagedRows > earlier.History.DamagedRows:
		return errors.New("the node's history.db is damaged, with " + english.Count(b.History.DamagedRows, "row") + " that cannot be read")
	default:
		return nil
	}
}
