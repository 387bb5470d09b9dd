package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omptel/internal/text"
)

// formatFlag adds --format, whose default is the first choice.
func formatFlag(cmd *cobra.Command, choices ...string) *choice {
	c := &choice{choices[0], choices}
	cmd.Flags().VarP(c, "format", "f", "one of "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return c
}

type choice struct {
	value   string
	choices []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "FORMAT" }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.choices, c.value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	return nil
}

func outputFlag(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("output", "o", "", "write to `FILE` and not to stdout")
}

// write gives produce a writer to a file or to stdout. A file is replaced only
// once the new one is whole.
func (a *app) write(path string, produce func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10)
		if err := produce(out); err != nil {
			return err
		}
		return out.Flush()
	}
	if path == "" || path == "-" {
		return buffered(a.stdout)
	}
	if strings.HasSuffix(path, ".omptel") {
		return fmt.Errorf("%s: that is a journal's name; choose another for the output", path)
	}
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		temporary = path // a device, a pipe or a link
	}
	file, err := os.Create(temporary)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Clean(path), errors.Unwrap(err))
	}
	err = errors.Join(buffered(file), file.Close())
	switch {
	case temporary == path:
		return err
	case err != nil:
		return errors.Join(err, os.Remove(temporary))
	}
	return os.Rename(temporary, path)
}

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
