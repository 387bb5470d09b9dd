package cli

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omptel/internal/journal"
	"omptel/internal/text"
)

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
	if strings.HasSuffix(path, journal.Extension) {
		return fmt.Errorf("%s: that is a journal's name; choose another for the output", path)
	}
	cannotWrite := func(err error) error {
		return fmt.Errorf("cannot write %s: %w", filepath.Clean(path), errors.Unwrap(err))
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a device, a pipe or a link
		file, err := os.Create(path)
		if err != nil {
			return cannotWrite(err)
		}
		return errors.Join(buffered(file), file.Close())
	}
	// renameio would make the temporary name of the final one, which may be as long as a name can be.
	folder, _ := filepath.Split(path)
	file, err := os.OpenFile(folder+".omptel-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(err)
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	if err := buffered(file); err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return cannotWrite(err)
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return cannotWrite(err)
	}
	return nil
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
