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

const outcomeExtension = ".omptel-exit"

// Outcome is how one program that omptel run started has ended. Each has a file
// of its own, since the ranks of a job and the tests of a suite share a run, and end at any time.
type Outcome struct {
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

// NewOutcome describes a program of a run that starts now.
func NewOutcome(run, program string) *Outcome {
	return &Outcome{
		Run:     run,
		Token:   rand.Text(),
		Program: program,
		Test:    thisProcess().Test,
		Start:   time.Now(),
		By:      thisCommand(),
	}
}

func outcomeName(run, token string) string { return hashOf(run) + "." + token + outcomeExtension }

// Variable marks the program's processes. It keeps the mark of an omptel run around this one.
func (o *Outcome) Variable() string {
	return "OMPTEL_STARTED_BY=" + strings.TrimSpace(os.Getenv("OMPTEL_STARTED_BY")+" "+o.Token)
}

func (j Journal) tokens() []string { return strings.Fields(j.Facts.Text("OMPTEL_STARTED_BY")) }

// Started reports whether a journal bears the program's mark.
func (o *Outcome) Started(j Journal) bool { return slices.Contains(j.tokens(), o.Token) }

// StartedOther reports whether a journal is known to be from another omptel run. A script may have dropped the mark.
func (o *Outcome) StartedOther(j Journal) bool { return len(j.tokens()) > 0 && !o.Started(j) }

// Begin saves the outcome without an end. If the disk is full it leaves an
// empty file, which needs no space, so that an older trace is not taken for this one.
func (o *Outcome) Begin(folder string) error {
	name := outcomeName(o.Run, o.Token)
	if err := save(folder, name, o); err != nil {
		_ = os.WriteFile(filepath.Join(folder, name), nil, 0o666)
		return err
	}
	// The lock only tells a running omptel run from a killed one, and not every file system has locks.
	if file, err := os.OpenFile(filepath.Join(folder, name), os.O_RDWR, 0); err == nil {
		o.lock = file
		_ = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	}
	return nil
}

// Finish saves the outcome with its end. The file without one is emptied if that fails.
func (o *Outcome) Finish(folder string) error {
	name := outcomeName(o.Run, o.Token)
	err := save(folder, name, o)
	if o.lock != nil {
		if err != nil {
			_ = o.lock.Truncate(0)
		}
		_ = o.lock.Close()
	}
	return err
}

func readOutcome(path string) (*Outcome, error) {
	o, err := decodeOutcome(path)
	if err != nil || !o.End.IsZero() {
		return o, err
	}
	o.lockError = tryLock(path)
	if o.lockError != nil {
		return o, nil
	}
	return decodeOutcome(path) // it may have ended meanwhile
}

func decodeOutcome(path string) (*Outcome, error) {
	o := &Outcome{path: path}
	data, err := journal.ReadRegular(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case len(data) == 0:
		return nil, errors.New(path + ": omptel run could not write it, as when the disk is full")
	case json.Unmarshal(data, o) != nil || o.Run == "" || o.Token == "":
		return nil, errors.New(path + ": the record of how a program ended is damaged")
	}
	return o, nil
}

func tryLock(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
}

func (f *Found) addOutcome(path string) error {
	o, err := readOutcome(path)
	if err == nil {
		f.outcomes[o.Token] = o
	}
	return err
}

// addOutcomesBeside looks for those of a journal that was named by itself.
func (f *Found) addOutcomesBeside(j Journal) {
	for _, token := range j.tokens() {
		if f.outcomes[token] == nil {
			path := filepath.Join(filepath.Dir(j.Path), outcomeName(j.Run, filepath.Base(token)))
			f.noteBroken(path, f.addOutcome(path))
		}
	}
}

// assignOutcomes gives each run its own. A rank's journals know their run better than its omptel run did.
func (f *Found) assignOutcomes() {
	byToken := map[string]*Run{}
	for _, r := range f.Runs {
		for _, j := range r.Journals {
			for _, token := range j.tokens() {
				byToken[token] = r
			}
		}
	}
	for _, o := range f.outcomes {
		r := f.byID[o.Run]
		if o.Rank != nil && byToken[o.Token] != nil {
			r = byToken[o.Token]
		} else if o.Rank != nil && len(o.Files) == 0 { // ranks leave no record, so this may be all there is of the run
			r = f.runOf(Record{ID: o.Run, Start: o.Start, Program: o.Program})
		}
		if r == nil {
			continue // the run has been removed
		}
		r.Outcomes = append(r.Outcomes, o)
		if r.recorded {
			r.Files = append(r.Files, o.Files...)
		}
	}
}

// subject names the program within its run.
func (o *Outcome) subject() string {
	rank := model.NoRank
	if o.Rank != nil {
		rank = *o.Rank
	}
	return subject(o.Program, o.Test, rank)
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
