package runs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"omptel/internal/journal"
)

// Retention says which runs Clean keeps. A run is removed only if neither field keeps it.
type Retention struct {
	Newest      int       // so many of the runs that started last
	Since       time.Time // the runs that ended at this time or later; none if it is zero
	AssumeEnded bool      // a process has ended unless it is known to live
}

// Plan is what there is to remove in a folder, and what stays.
type Plan struct {
	Runs      []*Removal // oldest first
	Leftovers *Removal   // omptel's files that are of no run
	Remaining int        // runs
	Notes     []string   // why something stays that the retention would remove
	Unknown   int        // runs that AssumeEnded would remove too
}

// Removal is files that go together.
type Removal struct {
	Run   *Run // nil for leftovers
	End   time.Time
	files []*ownFile
}

// cleaner sorts the files of one folder.
type cleaner struct {
	*Found
	Retention
	Plan
	own       map[string]*ownFile // by path
	filesOf   map[*Run][]*ownFile
	leftovers []*ownFile
	remaining []*Run
	started   func() map[string]string // startedProcesses, asked at most once
}

// PlanClean decides what to remove from a folder. It changes nothing.
func PlanClean(folder string, retention Retention) (*Plan, error) {
	// A file that comes after this listing is not removed, and Find sees whose it is.
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	c := &cleaner{
		Retention: retention,
		own:       map[string]*ownFile{},
		filesOf:   map[*Run][]*ownFile{},
		started:   sync.OnceValue(startedProcesses),
	}
	var files []*ownFile
	for _, entry := range entries {
		if file := asOwn(filepath.Join(folder, entry.Name())); file != nil {
			c.own[file.path] = file
			files = append(files, file)
		}
	}
	c.Found, err = Find(folder)
	if err != nil {
		return nil, err
	}
	c.assign(files)
	for i, r := range c.Found.Runs {
		if i >= len(c.Found.Runs)-c.Newest || !c.planRun(r) {
			c.remaining = append(c.remaining, r)
		}
	}
	c.Remaining = len(c.remaining)
	c.Leftovers = &Removal{files: slices.DeleteFunc(c.leftovers, c.isNeeded)}
	return &c.Plan, nil
}

// assign gives each file to its run or to the leftovers, or leaves it alone.
func (c *cleaner) assign(files []*ownFile) {
	byPath, byHash, byName := map[string]*Run{}, map[string]*Run{}, map[string]*Run{}
	for _, r := range c.Found.Runs {
		byHash[hashOf(r.ID)] = r
		for _, path := range r.paths {
			byPath[path] = r
		}
		for _, name := range r.Files {
			byName[name] = r
		}
		for _, e := range r.Exits {
			byPath[e.path] = r
		}
	}
	for _, b := range c.broken {
		if b.isJournal() && !b.isStub() && !errors.Is(b.err, journal.ErrForeign) {
			c.Notes = append(c.Notes, "kept "+b.err.Error())
		}
	}
	for _, file := range files {
		r := byPath[file.path]
		switch {
		case r != nil:
		case file.hash != "":
			r = byHash[file.hash]
		case file.kind == journalKind:
			if b := c.brokenAt(file.path); b == nil || !b.isStub() {
				continue
			}
			r = byName[file.Name()]
		case file.pid != "":
			r = byPath[file.journal()]
			if info, err := os.Lstat(file.journal()); r == nil && err == nil && info.Size() > 0 {
				continue // of a journal that cannot be read
			}
		}
		switch {
		case r != nil:
			c.filesOf[r] = append(c.filesOf[r], file)
		case file.proven:
			c.leftovers = append(c.leftovers, file)
		default:
			note := fmt.Sprintf("kept %s: it has too little in it to tell whether omptel made it", file.path)
			c.Notes = append(c.Notes, note)
		}
	}
}

// isStub reports whether b is what a process leaves that cannot write its journal.
func (b brokenFile) isStub() bool {
	return errors.Is(b.err, journal.ErrEmpty) || errors.Is(b.err, journal.ErrCut)
}

func (f *Found) brokenAt(path string) *brokenFile {
	// They are in the order of the folder's listing.
	byPath := func(b brokenFile, path string) int { return strings.Compare(b.path, path) }
	if i, ok := slices.BinarySearchFunc(f.broken, path, byPath); ok {
		return &f.broken[i]
	}
	return nil
}

// planRun reports whether a run is to be removed.
func (c *cleaner) planRun(r *Run) bool {
	if c.isRecent(r.Start) {
		return false
	}
	l := r.liveness()
	foreign := "" // why not all of its files are known to be omptel's
	for _, e := range r.Exits {
		l.add(liveness{alive: c.started()[e.Token]})
	}
	for _, b := range c.broken {
		switch file := c.own[b.path]; {
		case !b.isJournal() || errors.Is(b.err, journal.ErrForeign):
		case !b.isStub() && slices.Contains(r.Files, b.name()):
			foreign = "its journal " + b.name() + " cannot be read"
		case b.isStub() && file != nil && file.writerLives() && c.mayHold(r, b):
			l.add(liveness{unknown: "the process of " + b.name() + " is running, and may be a part of it"})
		}
	}
	for _, path := range r.paths {
		if c.own[path] == nil {
			foreign = filepath.Base(path) + " is a copy, a link or a renamed file of it, which omptel did not make"
		}
	}
	keep := func(why string) bool {
		c.Notes = append(c.Notes, fmt.Sprintf("kept run %s: %s", r.ID, why))
		return false
	}
	switch {
	case c.isRecent(l.end):
		return false
	case l.alive != "":
		return keep(l.alive + " is running")
	case foreign != "":
		return keep(foreign)
	case l.unknown != "" && !c.AssumeEnded:
		c.Unknown++
		return keep(l.unknown)
	}
	c.Plan.Runs = append(c.Plan.Runs, &Removal{r, l.end, c.filesOf[r]})
	return true
}

func (c *cleaner) isRecent(t time.Time) bool { return !c.Since.IsZero() && !t.Before(c.Since) }

// isNeeded reports whether a file that is of no run must stay.
func (c *cleaner) isNeeded(file *ownFile) bool {
	// Its writer is done with it within moments, but may be on a machine whose clock differs.
	inUse := time.Since(file.ModTime()) < time.Hour && !c.AssumeEnded
	switch b := c.brokenAt(file.path); {
	case c.isRecent(file.ModTime()):
		return true
	case file.kind == temporaryKind:
		return inUse
	case file.kind == sitesKind, markName.MatchString(file.Name()):
		return false
	case file.kind == journalKind && (file.writerLives() || inUse && file.host != shortHost()):
		return true
	case b != nil:
		// It tells that a run lacks a process, or that a later one left no trace.
		return slices.ContainsFunc(c.remaining, func(r *Run) bool { return c.mayHold(r, *b) }) ||
			len(c.remaining) > 0 && !b.modified.Before(c.remaining[len(c.remaining)-1].began())
	}
	e, err := readExit(file.path) // omptel run saves this before the run's record
	if err != nil {
		return true
	}
	isUnreadableJournal := func(b brokenFile) bool { return !b.isStub() && slices.Contains(e.Files, b.name()) }
	if slices.ContainsFunc(c.broken, isUnreadableJournal) {
		return true
	}
	l := e.liveness()
	return l.alive != "" || l.unknown != "" && !c.AssumeEnded
}

// writerLives reports whether the process of a journal without a header is seen to live.
func (f *ownFile) writerLives() bool {
	locked, _ := journal.Locked(f.path)
	return locked || f.host == shortHost() && existedAt(f.pid, f.ModTime())
}
