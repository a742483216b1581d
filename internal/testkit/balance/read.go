package balance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"hcd/internal/sim"
)

// ReadPlans reads a file with a match on each line, its times in seconds:
// [[time, kind, [[size, delay, life], ...]], ...].
func ReadPlans(path string) (plans []sim.Plan, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var orders []storedOrder
		switch err := lines.Decode(&orders); {
		case errors.Is(err, io.EOF) && len(plans) > 0:
			return plans, nil
		case err != nil:
			return nil, fmt.Errorf("%s: match %d: %w", path, len(plans)+1, err)
		}
		var plan sim.Plan
		for _, order := range orders {
			plan = append(plan, sim.Order(order))
		}
		plans = append(plans, plan)
	}
}

type storedOrder sim.Order

func (o *storedOrder) UnmarshalJSON(data []byte) error {
	var at float64
	var groups [][3]float64
	if err := json.Unmarshal(data, &[]any{&at, &o.Kind, &groups}); err != nil {
		return err
	}
	if len(groups) == 0 {
		return fmt.Errorf("the order %s has no groups", data)
	}
	o.At = seconds(at)
	for _, g := range groups {
		o.Groups = append(o.Groups, sim.Group{Size: int(g[0]), Delay: seconds(g[1]), Life: seconds(g[2])})
	}
	return nil
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}
