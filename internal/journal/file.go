package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Why a file cannot be read at all.
var (
	ErrNotFile = errors.New("not a regular file")
	ErrEmpty   = errors.New("the file is empty")
	ErrForeign = errors.New("not an omptel journal")
	ErrTooNew  = errors.New("written by a newer omptel")
	ErrCut     = errors.New("the journal is cut off inside its header")
)

// File is an open journal.
type File struct {
	Path  string
	Facts Facts
	// Dropped is how many nanoseconds of the run a ring had dropped when it was opened. The times of
	// its records count from there, so those of the context period before it are negative.
	Dropped int64
	// ContextTime is for how many nanoseconds before that it has all threads' events. Of older ones it has only some.
	ContextTime int64

	version      uint32
	newDecoder   func() decoder
	data         io.ReaderAt
	size         func() int64
	close        func() error
	firstBlock   int64
	factsDamaged bool
}

// Open reads a journal's header. An error names the file.
func Open(path string) (*File, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	f, err := newFile(path, file, func() int64 {
		info, err := file.Stat()
		if err != nil {
			return 0
		}
		return info.Size()
	})
	if err != nil {
		_ = file.Close()
		return nil, pathError(path, err)
	}
	f.close = file.Close
	return f, nil
}

// openRegular refuses a folder, a device or a FIFO, where os.Open would wait for a writer.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotFile
	}
	return os.Open(path)
}

func pathError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func newFile(path string, data io.ReaderAt, size func() int64) (*File, error) {
	var raw [ringHeaderSize]byte
	n, err := data.ReadAt(raw[:], 0)
	header := parseFileHeader(raw[:n])
	newDecoder, known := formats[header.Version]
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case n == 0:
		return nil, ErrEmpty
	case !strings.HasPrefix(fileMagic, string(raw[:min(n, len(fileMagic))])):
		return nil, ErrForeign
	case n < headerSize(header.Version):
		return nil, ErrCut
	case header.Version > Version:
		return nil, fmt.Errorf("%w: its format is %d, and this one reads up to %d; upgrade omptel",
			ErrTooNew, header.Version, Version)
	case !known:
		return nil, ErrForeign
	}

	f := &File{Path: path, version: header.Version, newDecoder: newDecoder, data: data, size: size}
	f.firstBlock = int64(headerSize(header.Version))
	facts := f.read(f.firstBlock, int(min(header.FactsLength, maxFacts)), nil)
	f.factsDamaged = checksum(checksumSeed, facts) != header.FactsSum
	if !f.factsDamaged {
		f.Facts = strings.Split(strings.TrimSuffix(string(facts), "\x00"), "\x00")
		f.firstBlock = align(f.firstBlock + int64(len(facts)))
	}
	if f.IsRing() {
		if f.factsDamaged { // the first cell is found by its header
			f.firstBlock = f.findHeader(f.firstBlock, size())
		}
		status := f.Status()
		f.Dropped = status.keptFrom
		f.ContextTime = status.keptFrom - status.wholeFrom
	}
	return f, nil
}

func headerSize(version uint32) int {
	if version == ringVersion {
		return ringHeaderSize
	}
	return fileHeaderSize
}

// Close releases the file. Path and Facts stay valid.
func (f *File) Close() error { return f.close() }

// read returns what there is of n bytes at an offset. What cannot be read is,
// to every caller, the same as missing.
func (f *File) read(offset int64, n int, buffer []byte) []byte {
	if cap(buffer) < n {
		buffer = make([]byte, n)
	}
	got, _ := f.data.ReadAt(buffer[:n], offset)
	return buffer[:got]
}

// Status is the part of the header that changes while the process runs.
type Status struct {
	Lost        uint64 // events that came after recording had stopped
	Late        uint64 // events that came while the process was exiting
	Unmapped    bool   // slots reach the file only when flushed
	ExportTried bool   // live export ran to the exit, and has told the user of any failure
	Exported    bool   // and the collector accepted all of it
	// Replaced says that the process called exec, which only libomptel-exit.so sees.
	Replaced bool
	// Exited says that the process called exit or, with libomptel-exit.so, _exit. Older recorders did not say.
	Exited     bool
	ExitStatus int

	end     int64 // an offset, or in a ring a position
	damaged bool
	// A ring has every event from the time wholeFrom on. Those before keptFrom are its context period.
	cells, wholeFrom, keptFrom int64
}

// LostEvents is how many events the recorder could not keep.
func (s Status) LostEvents() uint64 { return s.Lost + s.Late }

// Status reads the header's counters as they are now.
func (f *File) Status() Status {
	// A second reading tells a word torn by the writer from a damaged one.
	s := f.readStatus()
	for retries := 2; s.damaged && retries > 0; retries-- {
		s = f.readStatus()
	}
	return s
}

func (f *File) readStatus() (s Status) {
	raw := f.read(0, headerSize(f.version), nil)
	header := parseFileHeader(raw)
	counter := func(stored uint64) uint64 {
		if len(raw) < headerSize(f.version) || stored%counterUnit != 0 {
			s.damaged = true
			return 0
		}
		return stored / counterUnit
	}
	s.end = int64(counter(header.End))
	s.Lost = counter(header.Lost)
	s.Late = counter(header.Late)
	flags := counter(header.Flags)
	s.Unmapped = flags&flagUnmapped != 0
	s.ExportTried = flags&flagExportTried != 0
	s.Exported = flags&flagExported != 0
	s.Replaced = flags&flagReplaced != 0
	s.Exited = flags&flagExited != 0
	s.ExitStatus = int(uint8(flags >> statusShift))
	if f.IsRing() {
		const microsecond = 1000
		s.cells = int64(counter(header.Cells))
		s.wholeFrom = microsecond * int64(counter(header.WholeFrom))
		s.keptFrom = microsecond * int64(counter(header.KeptFrom))
		s.damaged = s.damaged || s.cells == 0
	} else if s.end < f.firstBlock {
		s.damaged = true
		s.end = f.size()
	}
	return s
}
