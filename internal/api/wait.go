package api

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"hcd/internal/config"
	"hcd/internal/health"
)

// Statuses reads the status again and again until ctx ends. It outlasts the agent.
func (c Client) Statuses(ctx context.Context, every time.Duration) iter.Seq2[Status, error] {
	return func(yield func(Status, error) bool) {
		for ticks := time.Tick(every); ; {
			status, err := c.Status(ctx)
			if ctx.Err() != nil || !yield(status, err) {
				return
			}
			select {
			case <-ctx.Done():
			case <-ticks:
			}
		}
	}
}

// Wait returns the first status in which the goal is reached. A timeout of 0 means none.
func (c Client) Wait(ctx context.Context, goal health.Goal, timeout time.Duration) (Status, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	obstacle := "no agent answers at " + c.Address
	for status, err := range c.Statuses(ctx, 250*time.Millisecond) {
		switch {
		case Refused(err):
			return status, err
		case err != nil:
			obstacle = err.Error()
		case status.Role == config.RoleClient:
			return status, errors.New("this is a client node, which follows no match")
		default:
			obstacle = goal.Obstacle(status.Snapshot)
		}
		if obstacle == "" {
			return status, nil
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Status{}, fmt.Errorf("timed out after %v: %s", timeout, obstacle)
	}
	return Status{}, errors.New("the wait was interrupted: " + obstacle)
}
