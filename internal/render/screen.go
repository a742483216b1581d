package render

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Screen shows one text after another: in place on a terminal, and in turn in a file or a pipe.
type Screen struct {
	w io.Writer
	// console is nil unless w is a terminal.
	console *console
}

// NewScreen returns the screen that suits w.
func NewScreen(w io.Writer) Screen {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return Screen{w, openConsole(file)}
	}
	return Screen{w: w}
}

// Show replaces the text before.
func (s Screen) Show(text string) {
	if s.console == nil {
		fmt.Fprintln(s.w, text)
		return
	}
	width, height, err := term.GetSize(int(s.console.file.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = 120, 50
	}
	s.console.draw(fit(text, width-1, height-1), width-1)
}

// fit folds and cuts a text into lines that neither wrap nor scroll.
func fit(text string, width, height int) (lines []string) {
	for line := range strings.Lines(text) {
		rest := []rune(strings.TrimSuffix(line, "\n"))
		for ; len(rest) > width; rest = rest[width:] {
			lines = append(lines, string(rest[:width]))
		}
		lines = append(lines, string(rest))
	}
	if len(lines) > height {
		lines = append(lines[:height-1], "...")
	}
	return lines
}
