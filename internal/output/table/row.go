// Package table writes CSV and Parquet, for spreadsheets and data frames. docs/compare.md has the columns.
// It streams, and imports model and profile.
package table

import (
	"strings"
	"time"

	"omptel/internal/model"
	"omptel/internal/text"
)

// row is a span. Columns are only ever added, at the end. One that is optional is null where it is zero here,
// and one that can really be zero is a pointer.
type row struct {
	Run     string `parquet:"run,dict"`
	Process int32  `parquet:"process,delta"`
	Rank    *int32 `parquet:"rank,optional"`
	Program string `parquet:"program,dict"`
	Host    string `parquet:"host,dict"`
	PID     int64  `parquet:"pid,delta"`

	ID       int64  `parquet:"id,delta"`
	Parent   int64  `parquet:"parent,optional,delta"`
	Kind     string `parquet:"kind,dict"`
	File     string `parquet:"file,optional,dict"`
	Line     int32  `parquet:"line,optional"`
	Function string `parquet:"function,optional,dict"`
	Device   *int32 `parquet:"device,optional"`
	Thread   int64  `parquet:"thread,delta"`

	Start    int64  `parquet:"start_ns,delta"`
	Duration *int64 `parquet:"duration_ns,optional"`
	Launch   *int64 `parquet:"launch_ns,optional"`

	Bytes     int64  `parquet:"bytes"`
	Direction string `parquet:"direction,optional,dict"`
	Variable  string `parquet:"variable,optional,dict"`
	Range     string `parquet:"range,optional,dict"`
	Stack     string `parquet:"stack,optional,dict"`

	Nowait     bool `parquet:"nowait"`
	LowerBound bool `parquet:"duration_is_lower_bound"`

	MPI   string `parquet:"mpi_function,optional,dict"`
	Calls int64  `parquet:"mpi_calls,optional"`

	// The pointers above lead here, so that a row takes no allocation.
	device           int32
	duration, launch int64
}

// rows makes the rows of one process after another.
type rows struct {
	origin  time.Time
	process row   // has the columns that all its rows share
	offset  int64 // from the origin to its start
	stacks  map[*model.Stack]string
}

func (r *rows) begin(p *model.Process) {
	r.stacks = map[*model.Stack]string{}
	r.offset = p.Start.Sub(r.origin).Nanoseconds()
	r.process = row{Run: p.Run, Process: r.process.Process + 1, Program: p.Program, Host: p.Host, PID: p.PID}
	if p.Rank != model.NoRank {
		r.process.Rank = new(int32(p.Rank))
	}
}

func (r *rows) fill(to *row, s *model.Span) {
	*to = r.process
	site := s.Site()
	to.ID, to.Parent, to.Kind = int64(s.ID), int64(s.Parent), kindOf(s)
	to.File, to.Line, to.Function = text.Valid(site.File), int32(site.Line), text.Valid(site.Function)
	to.Thread, to.Start = int64(s.TID), r.offset+s.Start
	to.Bytes, to.Direction, to.Variable = int64(s.Bytes), s.Direction.String(), text.Valid(s.Variable)
	to.Stack = r.stack(s.CallStack())
	to.Nowait = s.Has(model.Nowait) || s.Region != nil && s.Region.Nowait
	to.LowerBound = s.Has(model.EndsAtEnqueue)
	if s.Range != nil {
		to.Range = text.Valid(s.Range.Path)
	}
	if s.Device != model.NoDevice {
		to.device, to.Device = s.Device, &to.device
	}
	if s.Kind == model.MPI {
		to.MPI, to.Calls = site.Routine, int64(s.Call.Count)
	}
	if s.Has(model.Untimed | model.Unfinished) {
		return
	}
	if !s.Has(model.Enqueued) {
		to.duration, to.Duration = s.Duration(), &to.duration
	}
	if s.Kind == model.MPI {
		to.duration = s.Call.Time // without the work between a loop's polls
	}
	if s.Has(model.Enqueued | model.DeviceTimed) {
		start, end := s.OnHost()
		to.launch, to.Launch = end-start, &to.launch
	}
}

// stack is on one line, so that a row of CSV is.
func (r *rows) stack(s *model.Stack) string {
	line, known := r.stacks[s]
	if !known {
		line = strings.ReplaceAll(text.Valid(s.Trace()), "\n", " < ")
		r.stacks[s] = line
	}
	return line
}

// kindOf sets apart what a report does not count under a span's kind, so that a plain sum gives the report's figure.
func kindOf(s *model.Span) string {
	kind := s.Kind.String()
	switch {
	case s.Has(model.PartOfLoad):
		return "load_" + kind
	case s.Has(model.Failed):
		return "failed_" + kind
	case s.Has(model.Pinned):
		return "pinned_" + kind
	}
	return kind
}
