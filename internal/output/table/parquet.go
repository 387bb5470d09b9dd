package table

import (
	"cmp"
	"io"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"omptel/internal/model"
)

const (
	batchRows = 2048
	batches   = 4       // one is filled while the others are encoded
	groupRows = 1 << 20 // a group stays in memory, compressed, until it is whole
)

// Parquet writes the spans of any number of processes. It encodes them on a goroutine of its own.
type Parquet struct {
	rows        rows
	batch       []row
	full, empty chan []row
	result      chan error
}

// NewParquet returns a writer whose times count from origin, and whose first process has a number. It must be closed.
func NewParquet(out io.Writer, origin time.Time, first int) *Parquet {
	w := &Parquet{
		rows: rows{origin: origin, process: row{Process: int32(first - 1)}},
		full: make(chan []row, batches), empty: make(chan []row, batches), result: make(chan error),
	}
	for range batches {
		w.empty <- make([]row, 0, batchRows)
	}
	w.batch = <-w.empty
	go w.encode(out)
	return w
}

func (w *Parquet) encode(out io.Writer) {
	file := parquet.NewGenericWriter[row](out,
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}), parquet.MaxRowsPerRowGroup(groupRows))
	var err error
	for batch := range w.full {
		if err == nil {
			_, err = file.Write(batch)
		}
		w.empty <- batch[:0]
	}
	w.result <- cmp.Or(err, file.Close())
}

// Process returns the sink for a process's spans.
func (w *Parquet) Process(p *model.Process) model.Sink {
	w.rows.begin(p)
	return func(s *model.Span) {
		if len(w.batch) == batchRows {
			w.full <- w.batch
			w.batch = <-w.empty
		}
		w.batch = w.batch[:len(w.batch)+1]
		w.rows.fill(&w.batch[len(w.batch)-1], s)
	}
}

// End has nothing to add to a process's rows.
func (w *Parquet) End(*model.Result, *model.Scope) {}

// Close ends the file.
func (w *Parquet) Close() error {
	w.full <- w.batch
	close(w.full)
	return <-w.result
}
