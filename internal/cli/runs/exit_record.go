package runs

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"omptel/internal/journal"
	"omptel/internal/model"
)

const exitExtension = ".omptel-exit"

// ExitRecord is how one program that omptel run started has ended. Each has a file of its own, the
// exit file, since the ranks of a job and the tests of a suite share a run, and end at any time.
type ExitRecord struct {
	Run      string    `json:"run"`
	Token    string    `json:"token"` // in the OMPTEL_STARTED_BY of its processes
	Program  string    `json:"program"`
	Test     string    `json:"test,omitempty"`
	Rank     *int      `json:"rank,omitempty"` // if omptel run was one rank of a job
	Start    time.Time `json:"start"`
	By       *Command  `json:"by,omitempty"`
	End      time.Time `json:"end,omitzero"`
	Status   int       `json:"status,omitempty"`
	Signal   int       `json:"signal,omitempty"`
	Child    *Child    `json:"child,omitempty"`    // that the status and the signal are of
	Untraced string    `json:"untraced,omitempty"` // why a journal is missing, or may be
	Files    []string  `json:"journals,omitempty"`

	path      string   // that it was read from
	lock      *os.File // held by omptel run until the end is saved
	lockError error    // why a reader could not take it; omptel run may then be running
}

// NewExitRecord describes a program of a run that starts now.
func NewExitRecord(run, program string) *ExitRecord {
	return &ExitRecord{
		Run:     run,
		Token:   rand.Text(),
		Program: program,
		Test:    thisProcess().Test,
		Start:   time.Now(),
		By:      thisCommand(),
	}
}

func exitFileName(run, token string) string { return hashOf(run) + "." + token + exitExtension }

// Variable marks the program's processes. It keeps the mark of an omptel run around this one.
func (e *ExitRecord) Variable() string {
	return "OMPTEL_STARTED_BY=" + strings.TrimSpace(os.Getenv("OMPTEL_STARTED_BY")+" "+e.Token)
}

func (j Journal) tokens() []string { return strings.Fields(j.Facts.Text("OMPTEL_STARTED_BY")) }

// Started reports whether a journal bears the program's mark.
func (e *ExitRecord) Started(j Journal) bool { return slices.Contains(j.tokens(), e.Token) }

// StartedOther reports whether a journal is known to be from another omptel run. A script may have dropped the mark.
func (e *ExitRecord) StartedOther(j Journal) bool { return len(j.tokens()) > 0 && !e.Started(j) }

// Begin saves the exit record without an end. If the disk is full it leaves an
// empty file, which needs no space, so that an older trace is not taken for this one.
func (e *ExitRecord) Begin(folder string) error {
	name := exitFileName(e.Run, e.Token)
	if err := save(folder, name, e); err != nil {
		_ = os.WriteFile(filepath.Join(folder, name), nil, 0o666)
		return err
	}
	// The lock only tells a running omptel run from a killed one, and not every file system has locks.
	if file, err := os.OpenFile(filepath.Join(folder, name), os.O_RDWR, 0); err == nil {
		e.lock = file
		_ = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	}
	return nil
}

// Finish saves the exit record with its end. The file without one is emptied if that fails.
func (e *ExitRecord) Finish(folder string) error {
	name := exitFileName(e.Run, e.Token)
	err := save(folder, name, e)
	if e.lock != nil {
		if err != nil {
			_ = e.lock.Truncate(0)
		}
		_ = e.lock.Close()
	}
	return err
}

func readExit(path string) (*ExitRecord, error) {
	e, err := decodeExit(path)
	if err != nil || !e.End.IsZero() {
		return e, err
	}
	e.lockError = tryLock(path)
	if e.lockError != nil {
		return e, nil
	}
	return decodeExit(path) // it may have ended meanwhile
}

func decodeExit(path string) (*ExitRecord, error) {
	e := &ExitRecord{path: path}
	data, err := journal.ReadRegular(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case len(data) == 0:
		return nil, errors.New(path + ": omptel run could not write it, as when the disk is full")
	case json.Unmarshal(data, e) != nil || e.Run == "" || e.Token == "":
		return nil, errors.New(path + ": the record of how a program ended is damaged")
	}
	return e, nil
}

func tryLock(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
}

func (f *Found) addExit(path string) error {
	e, err := readExit(path)
	if err == nil {
		f.exits[e.Token] = e
	}
	return err
}

// addExitsBeside looks for those of a journal that was named by itself.
func (f *Found) addExitsBeside(j Journal) {
	for _, token := range j.tokens() {
		if f.exits[token] == nil {
			path := filepath.Join(filepath.Dir(j.Path), exitFileName(j.Run, filepath.Base(token)))
			f.noteBroken(path, f.addExit(path))
		}
	}
}

// assignExits gives each run its own. A rank's journals know their run better than its omptel run did.
func (f *Found) assignExits() {
	byToken := map[string]*Run{}
	for _, r := range f.Runs {
		for _, j := range r.Journals {
			for _, token := range j.tokens() {
				byToken[token] = r
			}
		}
	}
	for _, e := range f.exits {
		r := f.byID[e.Run]
		if e.Rank != nil && byToken[e.Token] != nil {
			r = byToken[e.Token]
		} else if e.Rank != nil && len(e.Files) == 0 { // ranks leave no record, so this may be all there is of the run
			r = f.runOf(Record{ID: e.Run, Start: e.Start, Program: e.Program})
		}
		if r == nil {
			continue // the run has been removed
		}
		r.Exits = append(r.Exits, e)
		if r.recorded {
			r.Files = append(r.Files, e.Files...)
		}
	}
}

// subject names the program within its run.
func (e *ExitRecord) subject() string {
	rank := model.NoRank
	if e.Rank != nil {
		rank = *e.Rank
	}
	return subject(e.Program, e.Test, rank)
}

func subject(program, test string, rank int) string {
	if rank != model.NoRank {
		program = fmt.Sprintf("rank %d of %s", rank, program)
	}
	if test != "" {
		program += " in test " + test
	}
	return program
}
