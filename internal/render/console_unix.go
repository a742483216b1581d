//go:build !windows

package render

import (
	"fmt"
	"os"
	"strings"
)

// console draws with ANSI codes.
type console struct{ file *os.File }

func openConsole(file *os.File) *console {
	fmt.Fprint(file, "\x1b[2J")
	return &console{file}
}

// draw writes over the old lines and then erases what is left of them, which does not flicker.
func (c *console) draw(lines []string, _ int) {
	fmt.Fprint(c.file, "\x1b[H"+strings.Join(lines, "\x1b[K\n")+"\x1b[K\n\x1b[J")
}
