package service

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAgentHangsOnceItsProbesKeepFailing(t *testing.T) {
	const goodFor = time.Hour + time.Second/2
	for name, later := range map[string]func(context.Context) error{
		"fail": func(context.Context) error { return errors.New("refused") },
		"hang": func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			hung := hangs(t.Context(), time.Tick(time.Second), func() error {
				if time.Since(began) < goodFor {
					return nil
				}
				return later(t.Context())
			})
			if took := time.Since(began); !hung || took != time.Hour+(missedProbes+1)*time.Second {
				t.Errorf("with probes that %s after an hour: %v after %v", name, hung, took)
			}
		})
	}
}

func TestAnAgentThatIsStoppedDoesNotHang(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if hangs(ctx, nil, nil) {
		t.Error("it was taken for hung")
	}
}
