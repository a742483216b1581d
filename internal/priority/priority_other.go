//go:build !linux && !windows

package priority

import "errors"

func raise() error { return errors.ErrUnsupported }
