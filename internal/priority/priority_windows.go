package priority

import "golang.org/x/sys/windows"

// raise takes the highest class short of real time, which needs no privilege.
// Below normal is nobody's choice: Task Scheduler gives it to every task by default.
func raise() error {
	self := windows.CurrentProcess()
	class, err := windows.GetPriorityClass(self)
	if err != nil || class != windows.NORMAL_PRIORITY_CLASS && class != windows.BELOW_NORMAL_PRIORITY_CLASS {
		return err
	}
	return windows.SetPriorityClass(self, windows.HIGH_PRIORITY_CLASS)
}
