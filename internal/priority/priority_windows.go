package priority

import "golang.org/x/sys/windows"

// raise takes the highest class short of real time, which needs no privilege.
func raise() error {
	self := windows.CurrentProcess()
	if class, err := windows.GetPriorityClass(self); err != nil || class != windows.NORMAL_PRIORITY_CLASS {
		return err
	}
	return windows.SetPriorityClass(self, windows.HIGH_PRIORITY_CLASS)
}
