package cli

import (
	"cmp"
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"omptel/internal/text"
)

// terminalWidth is 0 if w is no terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, 80) // a new pseudo-terminal has no size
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
