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
	"strings"

	"github.com/spf13/cobra"

	"omptel/internal/journal"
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
	defer func() { // after the rename, neither has anything left to do
		_ = file.Close()
		_ = os.Remove(file.Name())
	}()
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
