package mission

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// inUse reports whether a process has the file open.
func inUse(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	const shareWithNone = 0
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, shareWithNone, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// keepOwner has nothing to do: a new file takes its rights from its folder.
func keepOwner(string, fs.FileInfo) {}
