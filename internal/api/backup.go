package api

import (
	"net/http"

	"hcd/internal/history/backup"
	"hcd/internal/version"
)

func (s *Server) backup(r *http.Request) ([]byte, error) {
	fleet, err := s.Fleet.Backup(r.Context())
	if err != nil {
		return nil, err
	}
	return backup.Make(backup.Manifest{Time: s.Snapshot().Now, Node: s.Name, Version: version.String()}, fleet, s.History)
}
