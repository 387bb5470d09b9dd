package dump

import (
	"fmt"
	"io"

	"omptel/internal/journal"
)

// Events writes a journal's facts and records, and returns what is damaged.
func Events(out io.Writer, file *journal.File) (damage []string, err error) {
	for _, fact := range file.Facts {
		_, _ = fmt.Fprintf(out, "fact %q\n", fact)
	}
	reader := file.Records()
	for r := reader.Next(); r != nil && err == nil; r = reader.Next() {
		_, err = fmt.Fprintln(out, r)
	}
	return reader.Damage(), err
}
