package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"omptel/internal/model"
	"omptel/internal/output/table"
)

func writeCSV(ctx context.Context, w io.Writer, e export) error {
	return e.convert(ctx, table.NewCSV(w, e.origin()))
}

func writeParquet(ctx context.Context, w io.Writer, e export) error {
	return e.convert(ctx, table.NewParquet(w, e.origin(), 1))
}

// namesFolder reports whether -o asks for a folder.
func namesFolder(path string) bool {
	info, err := os.Stat(path)
	return strings.HasSuffix(path, "/") || err == nil && info.IsDir()
}

var parquetPart = regexp.MustCompile(`^process-\d+\.parquet$`)

// writeParquetFolder replaces an earlier export only once the new one is whole, and leaves no file of that behind.
func writeParquetFolder(ctx context.Context, folder string, e export) error {
	earlier, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range earlier {
		if !parquetPart.MatchString(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("%s has %s, which would be read as a part of the table; name a new or an empty folder",
				folder, entry.Name())
		}
	}
	parts := &parquetParts{origin: e.origin(), folder: filepath.Join(folder, ".omptel-"+rand.Text())}
	if err := os.MkdirAll(parts.folder, 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", folder, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(parts.folder) }()
	if err := e.convert(ctx, parts); err != nil {
		return err
	}
	var failed error
	for _, entry := range earlier {
		if parquetPart.MatchString(entry.Name()) {
			failed = cmp.Or(failed, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	for _, name := range parts.names {
		failed = cmp.Or(failed, os.Rename(filepath.Join(parts.folder, name), filepath.Join(folder, name)))
	}
	return failed
}

// parquetParts writes a file for each process.
type parquetParts struct {
	origin time.Time
	folder string
	names  []string
	file   *os.File
	part   *table.Parquet
	err    error
}

func (p *parquetParts) Process(process *model.Process) model.Sink {
	if p.Close() == nil {
		p.names = append(p.names, fmt.Sprintf("process-%05d.parquet", len(p.names)+1))
		p.file, p.err = os.Create(filepath.Join(p.folder, p.names[len(p.names)-1]))
	}
	if p.err != nil {
		return func(*model.Span) {}
	}
	p.part = table.NewParquet(p.file, p.origin, len(p.names))
	return p.part.Process(process)
}

func (p *parquetParts) End(*model.Result, *model.Scope) {}

// Close ends the latest file, and returns the first error of any.
func (p *parquetParts) Close() error {
	if p.part != nil {
		p.err = cmp.Or(p.part.Close(), p.file.Close())
		p.part = nil
	}
	return p.err
}
