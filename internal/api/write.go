package api

import (
	"net/http"

	"hcd/internal/protocol/literal"
	"hcd/registry"
)

// Write is the body of every POST. Each route reads the fields that it needs.
type Write struct {
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight,omitempty"`
	Mode   string  `json:"mode,omitempty"`
	Force  bool    `json:"force,omitempty"`
}

func (s *Server) change(action string) route {
	return func(r *http.Request) (any, error) {
		write, err := readBody[Write](r)
		if err != nil {
			return nil, err
		}
		change := registry.Change{Action: action, Name: literal.Name(write.Name), Weight: write.Weight, Mode: write.Mode}
		return s.Fleet.Change(r.Context(), change, write.Force)
	}
}

func (s *Server) leave(r *http.Request) (any, error) {
	write, err := readBody[Write](r)
	if err == nil {
		err = s.Fleet.Node().Leave(r.Context(), write.Force)
	}
	return struct{}{}, err
}

func (s *Server) remove(r *http.Request) (any, error) {
	write, err := readBody[Write](r)
	if err == nil {
		err = s.Fleet.Node().Remove(r.Context(), write.Name)
	}
	return struct{}{}, err
}
