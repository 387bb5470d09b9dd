package cli

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"omptel/internal/text"
)

// terminalWidth is 0 if w is no terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// styleOf is the style for w, or for a file if path names one.
func styleOf(w io.Writer, path string) text.Style {
	if width := terminalWidth(w); width > 0 && path == "" {
		return text.Style{Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return text.Style{Width: width}
	}
	return text.Style{Width: 160}
}
