package api

import (
	"io"
	"net/http"

	"hcd/internal/history/backup"
	"hcd/internal/version"
)

func (s *Server) backup(r *http.Request) (func(io.Writer) error, error) {
	fleet, err := s.Fleet.Backup(r.Context())
	if err != nil {
		return nil, err
	}
	manifest := backup.Manifest{Time: s.History.Update(), Node: s.Name, Version: version.String()}
	var past io.WriterTo
	if s.History.Usable() {
		past = s.History
	}
	return func(w io.Writer) error { return backup.Write(w, manifest, fleet, past) }, nil
}
