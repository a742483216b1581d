package render

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// console draws with the console's own calls, since ANSI codes are off in a legacy one.
type console struct {
	file *os.File
	// drawn is the number of lines that the last text took.
	drawn int
}

func openConsole(file *os.File) *console { return &console{file: file} }

// draw moves back up, and writes over the old lines with spaces where the new ones are shorter.
func (c *console) draw(lines []string, width int) {
	handle := windows.Handle(c.file.Fd())
	var info windows.ConsoleScreenBufferInfo
	if windows.GetConsoleScreenBufferInfo(handle, &info) == nil {
		_ = windows.SetConsoleCursorPosition(handle, windows.Coord{Y: max(0, info.CursorPosition.Y-int16(c.drawn))})
	}
	for len(lines) < c.drawn {
		lines = append(lines, "")
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%-*s\r\n", width, line)
	}
	fmt.Fprint(c.file, text.String())
	c.drawn = len(lines)
}
