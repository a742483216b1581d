package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// ReadPlans reads a file with a match on each line, its times in seconds:
// [[time, kind, [[size, delay, life], ...]], ...].
func ReadPlans(path string) (plans []Plan, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var plan Plan
		switch err := lines.Decode(&plan); {
		case errors.Is(err, io.EOF) && len(plans) > 0:
			return plans, nil
		case err != nil:
			return nil, fmt.Errorf("%s: match %d: %w", path, len(plans)+1, err)
		}
		plans = append(plans, plan)
	}
}

// UnmarshalJSON reads an order as ReadPlans describes it.
func (o *Order) UnmarshalJSON(data []byte) error {
	var at float64
	var groups [][3]float64
	if err := json.Unmarshal(data, &[]any{&at, &o.Kind, &groups}); err != nil {
		return err
	}
	if len(groups) == 0 {
		return fmt.Errorf("the order %s has no groups", data)
	}
	o.At, o.Groups = seconds(at), nil
	for _, g := range groups {
		o.Groups = append(o.Groups, Group{int(g[0]), seconds(g[1]), seconds(g[2])})
	}
	return nil
}
