// Package runs finds the journals that a PATH argument means, grouped by run, and removes old runs.
// It also keeps the files that omptel run leaves beside the journals: a Record for each run, and an
// ExitRecord for each program that it started. It imports journal, model and text.
package runs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// Journal is one process of a run.
type Journal struct {
	*model.Process
	Lost uint64 // events, after recording stopped
}

// Run is the processes that share an id, in the order of rank and start.
type Run struct {
	Record
	Journals []Journal
	Exits    []*ExitRecord // in the order of their ends; none without omptel run, or from an older one
	// Unreadable says why, for each broken file that may be one of its journals.
	Unreadable []string
	picked     bool     // the user has named its journals, and left out none by mistake
	recorded   bool     // omptel run left the record; otherwise it is made from the journals
	paths      []string // of all that was read for it, the copies of a journal too
	endIndex   endIndex
}

// Found is the runs that some paths hold, and the files among them that cannot be read.
type Found struct {
	Runs   []*Run       // oldest first
	broken []brokenFile // in a folder; a file named by itself is an error
	named  bool         // every path was a file
	paths  string

	byID  map[string]*Run
	seen  map[identity]bool
	exits map[string]*ExitRecord // by token
}

// identity is the same for a journal that is named twice, by a link, or as a copy.
type identity struct {
	family     string
	pid, start int64
}

// Find reads the headers of journals, and of those in folders.
func Find(paths ...string) (*Found, error) {
	f := &Found{
		named: true,
		paths: strings.Join(paths, ", "),
		byID:  map[string]*Run{},
		seen:  map[identity]bool{},
		exits: map[string]*ExitRecord{},
	}
	for _, path := range paths {
		if err := f.addPath(path); err != nil {
			return nil, err
		}
	}
	f.assignExits()
	f.sort()
	f.assignUnreadable()
	for _, r := range f.Runs {
		r.picked = f.named && (len(paths) == 1 || r.MissingRanks() != "" && r.hasAllRanksBeside())
	}
	return f, nil
}

// hasAllRanksBeside reports whether the folder of the run's first journal has every rank's.
func (r *Run) hasAllRanksBeside() bool {
	beside, err := Find(filepath.Dir(r.Journals[0].Path))
	return err == nil && beside.Run(r.ID) != nil && beside.Run(r.ID).MissingRanks() == ""
}

// Run returns the run with an id, or nil.
func (f *Found) Run(id string) *Run { return f.byID[id] }

func (f *Found) addPath(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		f.named = false
		return f.addFolder(path)
	}
	return f.addJournal(path, true)
}

func (f *Found) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); filepath.Ext(path) {
		case journal.Extension:
			f.noteBroken(path, f.addJournal(path, false))
		case exitExtension:
			f.noteBroken(path, f.addExit(path))
		case recordExtension:
			f.noteBroken(path, f.addRecord(path))
		case markExtension:
			f.addMark(path)
		}
	}
	return err
}

func (f *Found) addJournal(path string, named bool) error {
	file, err := journal.Open(path)
	if err != nil {
		return err
	}
	j := Journal{model.NewProcess(path, file.Facts), file.Status().Lost}
	if named {
		f.addExitsBeside(j)
	}
	r := f.runOf(Record{ID: j.Run, Start: j.Start, Program: j.Program})
	r.paths = append(r.paths, path)
	if key := (identity{j.Family(), j.PID, j.Start.UnixNano()}); !f.seen[key] || j.PID == 0 {
		f.seen[key] = true
		r.Journals = append(r.Journals, j)
	}
	return file.Close()
}

func (f *Found) addRecord(path string) error {
	record, err := readRecord(path)
	if err != nil {
		return err
	}
	r := f.runOf(record)
	if r.recorded { // in another folder
		record.Reused = record.Reused || r.Reused || !record.Start.Equal(r.Start)
		record.Signal = max(record.Signal, r.Signal)
		record.Files = append(record.Files, r.Files...)
	}
	r.Record = record
	r.recorded = true
	r.paths = append(r.paths, path)
	return nil
}

// runOf returns the run with a record's id, and adds it if it is new.
// A run without a record of its own starts with its first process.
func (f *Found) runOf(record Record) *Run {
	r := f.byID[record.ID]
	if r == nil {
		r = &Run{Record: record}
		f.byID[record.ID] = r
		f.Runs = append(f.Runs, r)
	}
	if !r.recorded && record.Start.Before(r.Start) {
		r.Start = record.Start
	}
	return r
}

func (f *Found) sort() {
	for _, r := range f.Runs {
		slices.SortFunc(r.Exits, func(a, b *ExitRecord) int {
			return cmp.Or(a.End.Compare(b.End), a.Start.Compare(b.Start))
		})
		slices.SortFunc(r.Journals, func(a, b Journal) int {
			return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.Start.Compare(b.Start), cmp.Compare(a.Path, b.Path))
		})
	}
	slices.SortFunc(f.Runs, func(a, b *Run) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID)) })
}
