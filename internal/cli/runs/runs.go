// Package runs finds the journals that a PATH argument means, grouped by run.
// It imports the journal, model and text.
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
	"omptel/internal/model"
)

const recordExtension = ".omptel-run"

// Record is what omptel run leaves even when no process loads the tool, so
// that an older trace is never taken for this run's.
type Record struct {
	ID      string    `json:"id"`
	Start   time.Time `json:"start"`
	Program string    `json:"program"`
	Signal  int       `json:"signal,omitempty"` // that ended the program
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
	*model.Process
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
		j := Journal{model.NewProcess(path, file.Facts), file.Status().ExportTried}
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
