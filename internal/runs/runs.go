// Package runs finds the journals that a PATH argument means, grouped by run.
// It imports the journal, origin and text.
package runs

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omptel/internal/journal"
	"omptel/internal/origin"
	"omptel/internal/text"
)

const recordExtension = ".omptel-run"

// Record is what omptel run leaves even when no process loads the tool, so
// that an older trace is never taken for this run's.
type Record struct {
	ID      string    `json:"id"`
	Start   time.Time `json:"start"`
	Program string    `json:"program"`
	Series  string    `json:"series,omitempty"` // shared by the repetitions of one command
}

// Save writes the record into a folder.
func (r Record) Save(folder string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// An id is the user's text, and may not do as a file name.
	name := fmt.Sprintf("%x%s", sha256.Sum256([]byte(r.ID)), recordExtension)[48:]
	return os.WriteFile(filepath.Join(folder, name), append(data, '\n'), 0o666)
}

// Journal is one process of a run.
type Journal struct {
	Path string
	origin.Process
	ExportTried bool
}

// Run is the processes that share an id, in the order of rank and start.
type Run struct {
	Record
	Journals []Journal
}

// Found is what some paths hold.
type Found struct {
	Runs       []*Run  // oldest first
	Unreadable []error // about files in a folder; a file named by itself is an error
	named      bool    // every path was a file
	paths      string
}

// Find reads the headers of journals, and of those in folders.
func Find(paths ...string) (*Found, error) {
	f := &Found{named: true, paths: strings.Join(paths, ", ")}
	byID, seen := map[string]*Run{}, map[string]bool{}
	run := func(r Record) *Run {
		if byID[r.ID] == nil {
			byID[r.ID] = &Run{Record: r}
			f.Runs = append(f.Runs, byID[r.ID])
		}
		return byID[r.ID]
	}
	add := func(path string) error {
		file, err := journal.Open(path)
		if err != nil {
			return err
		}
		j := Journal{path, origin.Of(file.Facts), file.Status().ExportTried}
		// A journal that is named twice, or by a link too, counts once.
		if key := fmt.Sprint(j.Host, j.PID, j.Start.UnixNano()); !seen[key] || j.PID == 0 {
			seen[key] = true
			r := run(Record{ID: j.Run, Start: j.Start, Program: j.Program})
			r.Journals = append(r.Journals, j)
		}
		return file.Close()
	}

	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if err := add(path); err != nil {
				return nil, err
			}
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		f.named = false
		for _, entry := range entries {
			switch name := filepath.Join(path, entry.Name()); filepath.Ext(name) {
			case journal.Extension:
				err = add(name)
			case recordExtension:
				var record Record
				if record, err = readRecord(name); err == nil {
					run(record).Record = record
				}
			default:
				continue
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				f.Unreadable = append(f.Unreadable, err)
			}
		}
	}
	f.sort()
	return f, nil
}

func readRecord(path string) (record Record, err error) {
	data, err := os.ReadFile(path)
	if err == nil && (json.Unmarshal(data, &record) != nil || record.ID == "") {
		err = fmt.Errorf("%s: the record of a run is damaged", path)
	}
	return record, err
}

func (f *Found) sort() {
	for _, r := range f.Runs {
		slices.SortFunc(r.Journals, func(a, b Journal) int {
			return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.Start.Compare(b.Start), cmp.Compare(a.Path, b.Path))
		})
	}
	slices.SortFunc(f.Runs, func(a, b *Run) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID)) })
}

// Choice says which of several runs is meant.
type Choice struct {
	ID  string // of a run, or of a series of repetitions
	All bool
	// Strict refuses to guess, and to pass over an unreadable file. It takes a series whole.
	Strict bool
}

// Choose returns the runs that are meant, each with at least one journal, and
// what the user should be told about the choice.
func (f *Found) Choose(choice Choice) (chosen []*Run, notes []string, err error) {
	if len(f.Unreadable) > 0 && (choice.Strict || len(f.Runs) == 0) {
		return nil, nil, f.Unreadable[0]
	}
	for _, err := range f.Unreadable {
		notes = append(notes, "skipping "+err.Error())
	}
	if len(f.Runs) == 0 {
		return nil, nil, fmt.Errorf("%s: no journal (*%s) is there", f.paths, journal.Extension)
	}
	newest := f.Runs[len(f.Runs)-1]
	oneSeries := newest.Series != "" && !slices.ContainsFunc(f.Runs, func(r *Run) bool { return r.Series != newest.Series })
	switch {
	case choice.ID != "":
		chosen = slices.DeleteFunc(slices.Clone(f.Runs), func(r *Run) bool { return r.ID != choice.ID && r.Series != choice.ID })
		if len(chosen) == 0 {
			return nil, nil, fmt.Errorf("%s: no run has the id %s; %s", f.paths, choice.ID, f.list())
		}
	case choice.All, f.named, len(f.Runs) == 1, choice.Strict && oneSeries:
		chosen = f.Runs
	case choice.Strict:
		return nil, nil, fmt.Errorf("%s holds %d runs: choose one with --run ID, or merge them with --all; %s", f.paths, len(f.Runs), f.list())
	default:
		chosen = []*Run{newest}
		notes = append(notes, fmt.Sprintf("%s holds %d runs; using the newest, %s (see --run and --all)", f.paths, len(f.Runs), newest.ID))
	}
	for _, r := range chosen {
		if len(r.Journals) == 0 {
			return nil, nil, errors.Join(append(f.Unreadable, r.NoTrace())...)
		}
	}
	return chosen, notes, nil
}

// NoTrace is the error for a run without a journal.
func (r *Run) NoTrace() error {
	return fmt.Errorf("run %s left no trace, because no process loaded the tool; to learn why: omptel doctor -- %s",
		r.ID, text.ShellWord(r.Program))
}

func (f *Found) list() string {
	const most = 5
	var ids []string
	for _, r := range slices.Backward(f.Runs) {
		if id := cmp.Or(r.Series, r.ID); len(ids) < most && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return "the newest: " + strings.Join(ids, ", ")
}

// MissingRanks describes the ranks that a job had and that left no journal, or is "".
func (r *Run) MissingRanks() string {
	size, nodeLocal, present := 0, false, map[int]bool{}
	for _, j := range r.Journals {
		size, nodeLocal, present[j.Rank] = max(size, j.Ranks), nodeLocal || j.NodeLocal, true
	}
	var first []string
	missing := 0
	for rank := range size {
		if present[rank] {
			continue
		}
		if missing++; missing <= 8 {
			first = append(first, fmt.Sprint(rank))
		} else if missing == 9 {
			first = append(first, "…")
		}
	}
	if missing == 0 {
		return ""
	}
	message := fmt.Sprintf("run %s lacks %d of its %d ranks (%s)", r.ID, missing, size, strings.Join(first, ", "))
	if nodeLocal {
		message += "; MPICH gives no job id, so ranks on other nodes form runs of their own unless all have the same OMPTEL_RUN_ID"
	}
	return message
}
