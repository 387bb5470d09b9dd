// Package pipeline is the one way from a journal to finished spans, for live
// export and for the command alike: it reads records, correlates them, and
// resolves their sites. It imports those stages, and none that consumes spans.
package pipeline

import (
	"context"
	"time"

	"omptel/correlate"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Journal is an open journal. Sites is safe for concurrent use; the rest belongs to one goroutine.
type Journal struct {
	Process  *model.Process
	File     *journal.File
	Sites    *source.Resolver
	Wrappers *model.Wrappers // if set, their work is charged to their callers
	// Progress, if set, is told now and then how many more bytes have been read.
	Progress func(int64)
}

// Open prepares a journal for reading.
func Open(path string, modules *source.Modules, dwarfUse source.DWARFUse) (*Journal, error) {
	file, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	// What a ring has kept is read as a process of its own, which began later. So its spans have other ids too.
	process := model.NewProcess(path, file.Facts)
	process.Start = process.Start.Add(time.Duration(file.Dropped))
	return &Journal{Process: process, File: file, Sites: source.NewResolver(file, modules, dwarfUse)}, nil
}

// Close stores the sites, where the folder allows it, and closes the file.
func (j *Journal) Close() {
	_ = j.Sites.Store()
	_ = j.File.Close()
}

// pass is one reading of a journal, from its beginning.
type pass struct {
	*Journal
	reader     *journal.Reader
	correlator *correlate.Correlator
	onProgress func() // called every few thousand records
}

func (j *Journal) newPass(reader *journal.Reader, sink model.Sink) pass {
	catalog := model.NewCatalog(j.Sites.Site)
	catalog.Unwrap(j.Wrappers)
	correlator := correlate.New(j.File.Facts, catalog, sink)
	correlator.SetDropped(j.File.Dropped, j.File.ContextTime)
	return pass{Journal: j, reader: reader, correlator: correlator, onProgress: func() {}}
}

// readAhead gives the correlator a second reading, which begins only if that needs it. When
// it has run dry, more makes further records available, and reports whether there can be any.
func (p pass) readAhead(ctx context.Context, more func(*journal.Reader) bool) {
	reader := p.File.Follow()
	closed := false
	p.correlator.ReadAhead(func() *journal.Record {
		for !closed && ctx.Err() == nil {
			if r := reader.Next(); r != nil {
				closed = r.Type == journal.State && r.State().State() == journal.StageClosed
				return r
			}
			closed = !more(reader)
		}
		return nil
	})
}

// drain correlates the records that are available, up to the journal's close.
func (p pass) drain(ctx context.Context) error {
	const checkEvery = 4096
	for n := 0; !p.correlator.Closed; n++ {
		if n%checkEvery == 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			p.reportProgress()
		}
		record := p.reader.Next()
		if record == nil {
			break
		}
		p.correlator.Add(record)
	}
	return nil
}

func (p pass) reportProgress() {
	p.onProgress()
	if p.Progress != nil {
		p.Progress(p.reader.Consumed())
	}
}

// finish hands on the spans that never ended.
func (p pass) finish() *model.Result {
	p.correlator.Finish()
	result := &model.Result{Process: p.Process, Summary: p.correlator.Summary, Status: p.File.Status()}
	// A thread may finish a record while another closes the journal.
	for result.Closed {
		record := p.reader.Next()
		if record == nil {
			break
		}
		if record.Type != journal.Range { // which is no offloading; an open range is said anyway
			result.Late++
		}
	}
	result.Damage = p.reader.Damage()
	return result
}
