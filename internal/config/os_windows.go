package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Privileged reports whether this process may write to the system's places.
func Privileged() bool { return windows.GetCurrentProcessToken().IsElevated() }

// createPrivate makes a new file for the system, the administrators, and either the
// service's account or the present user. It inherits nothing from its folder.
func createPrivate(path string) (*os.File, error) {
	rules := "D:P(A;;FA;;;SY)(A;;FA;;;BA)"
	if Privileged() {
		rules += "(A;;FR;;;LS)"
	} else {
		me, err := windows.GetCurrentProcessToken().GetTokenUser()
		if err != nil {
			return nil, err
		}
		rules += "(A;;FA;;;" + me.User.Sid.String() + ")"
	}
	descriptor, err := windows.SecurityDescriptorFromString(rules)
	if err != nil {
		return nil, err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, attributes, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// allowsAll matches a rule for Everyone, Users, Authenticated Users or Interactive.
var allowsAll = regexp.MustCompile(`\(A;[^)]*;(WD|BU|AU|IU)\)`)

// checkPrivate says what to do if every user of this host can read the file.
func checkPrivate(path string) error {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err == nil && allowsAll.MatchString(descriptor.String()) {
		return fmt.Errorf("every user of this host can read %s: in its Properties, under Security, disable inheritance and remove Users", path)
	}
	return nil
}

// systemPlaces does not go by %ProgramData%, which a prompt and a service may see differently.
func systemPlaces(name string) Places {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	if err != nil {
		dir = `C:\ProgramData`
	}
	return within(filepath.Join(dir, name))
}
