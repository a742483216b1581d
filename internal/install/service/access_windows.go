package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/windows"

	"hcd/internal/config"
)

// localService is the SID of the service's account.
const localService = "S-1-5-19"

// grantAccess lets the service read its settings and key, and write its data and log.
func (s Service) grantAccess(settings config.Config) error {
	const modify = windows.FILE_GENERIC_READ | windows.FILE_GENERIC_WRITE | windows.FILE_GENERIC_EXECUTE | windows.DELETE
	usual := config.SystemPlaces(s.Instance)
	faults := []error{closeToUsers(filepath.Dir(usual.Config)), grant(usual.Config, localService, windows.FILE_GENERIC_READ)}
	dirs := []string{filepath.Dir(usual.Log), filepath.Dir(cmp.Or(settings.Log.File, usual.Log))}
	if settings.Role != config.RoleClient {
		dirs = append(dirs, settings.DataDir)
	}
	for _, dir := range dirs {
		// The right passes to all that the folder holds.
		if filepath.Dir(dir) == dir {
			return fmt.Errorf("the service would get to change all of %s: give data_dir and log.file a folder of their own, such as %s", dir, filepath.Join(dir, "hcd"))
		}
		faults = append(faults, os.MkdirAll(dir, 0o700), grant(dir, localService, modify))
	}
	if settings.Key != nil {
		faults = append(faults, MakePrivate(settings.KeyFile))
	}
	return errors.Join(faults...)
}

// namedReader matches the right to read that `hcd supervise install` gives a user.
var namedReader = regexp.MustCompile(`\(A;(?:OI|CI)*;(?:FR|0x120089);;;(S-1-5-21-[\d-]+|LA)\)`)

// MakePrivate closes a file to all but administrators, the service and the supervisor's user.
func MakePrivate(path string) error {
	before, unread := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	err := config.MakePrivate(path)
	if err == nil && unread == nil {
		for _, reader := range namedReader.FindAllStringSubmatch(before.String(), -1) {
			err = errors.Join(err, grant(path, reader[1], windows.FILE_GENERIC_READ))
		}
	}
	return err
}

// closeToUsers takes away the right that every user has to add files under
// ProgramData, since the settings can name a command to run. They may still read.
func closeToUsers(path string) error {
	descriptor, err := windows.SecurityDescriptorFromString("O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FRFX;;;LS)(A;OICI;FRFX;;;BU)")
	if err != nil {
		return err
	}
	owner, _, _ := descriptor.Owner()
	rules, _, _ := descriptor.DACL()
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	if err := windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, owner, nil, rules, nil); err != nil {
		return fmt.Errorf("cannot protect %s: %w", path, err)
	}
	return nil
}

// grant adds a right of an account, given by its SID, to those that a path has.
func grant(path, account string, access windows.ACCESS_MASK) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot let the account %s use %s: %w", account, path, err)
		}
	}()
	sid, err := windows.StringToSid(account)
	if err != nil {
		return err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	rules, _, err := descriptor.DACL()
	if err != nil || rules == nil { // a disk without rights, which is open to all
		return nil
	}
	rules, err = windows.ACLFromEntries([]windows.EXPLICIT_ACCESS{{
		AccessPermissions: access, AccessMode: windows.GRANT_ACCESS, Inheritance: windows.SUB_CONTAINERS_AND_OBJECTS_INHERIT,
		Trustee: windows.TRUSTEE{TrusteeForm: windows.TRUSTEE_IS_SID, TrusteeValue: windows.TrusteeValueFromSID(sid)},
	}}, rules)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !inheritedRule.MatchString(descriptor.String()) {
		return setOwnRules(path, rules)
	}
	parts := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	if control, _, _ := descriptor.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		parts |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, nil, nil, rules, nil)
}

var inheritedRule = regexp.MustCompile(`\(\w+;\w*ID\w*;`)

// setOwnRules gives a private file exactly these rules. SetNamedSecurityInfo may add those of its folder, which all can read.
func setOwnRules(path string, rules *windows.ACL) error {
	descriptor, err := windows.NewSecurityDescriptor()
	if err != nil {
		return err
	}
	err = errors.Join(descriptor.SetDACL(rules, true, false), descriptor.SetControl(windows.SE_DACL_PROTECTED, windows.SE_DACL_PROTECTED))
	if err != nil {
		return err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.READ_CONTROL|windows.WRITE_DAC, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(file) }()
	return windows.SetKernelObjectSecurity(file, windows.DACL_SECURITY_INFORMATION, descriptor)
}
