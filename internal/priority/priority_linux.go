package priority

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

const (
	nice = -10
	// normal is how the system call reports a nice value of 0.
	normal = 20
)

// raise goes round until no thread is left, since each has a value of its own
// and a new one takes that of its creator.
func raise() error {
	if current, err := syscall.Getpriority(syscall.PRIO_PROCESS, os.Getpid()); err != nil || current != normal {
		return err
	}
	for raised := true; raised; {
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		raised = false
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if current, err := syscall.Getpriority(syscall.PRIO_PROCESS, id); err != nil || current != normal {
				continue
			}
			if err := syscall.Setpriority(syscall.PRIO_PROCESS, id, nice); err != nil && !errors.Is(err, syscall.ESRCH) {
				return err
			}
			raised = true
		}
	}
	return nil
}
