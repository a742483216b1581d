package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

const minKey = 16

// madeKey matches a key as Init makes it.
var madeKey = regexp.MustCompile(`^[A-Z2-7]{52}$`)

var errPrivateKey = errors.New("this user may not read it; an administrator may")

func (c *Config) loadKey() (err error) {
	if c.Role == RoleClient {
		return nil
	}
	if c.KeyFile == "" {
		if !c.OnLoopback() {
			return errors.New("key_file is not set, and an address beyond loopback needs the fleet key: run `hcd init` on the first host, and the command that it prints on the others")
		}
		return nil
	}
	if err := checkPrivate(c.KeyFile); err != nil {
		c.Source.Warnings = append(c.Source.Warnings, err.Error())
	}
	c.Key, err = readKey(c.KeyFile)
	return err
}

// readKey returns the fleet key in a file, however an editor saved it.
func readKey(path string) ([]byte, error) {
	text, err := readText(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("key_file %s is private: %w", path, errPrivateKey)
	case err != nil:
		return nil, fmt.Errorf("key_file cannot be read: %w", err)
	}
	key := strings.TrimSpace(text)
	if err := checkKey(key); err != nil {
		return nil, fmt.Errorf("key_file %s holds no key: %w", path, err)
	}
	return []byte(key), nil
}

func checkKey(key string) error {
	if len(key) < minKey || strings.ContainsAny(key, "\n\x00\uFFFD") {
		return fmt.Errorf("a fleet key is one line of %d characters or more, as `hcd init` makes it", minKey)
	}
	return nil
}
