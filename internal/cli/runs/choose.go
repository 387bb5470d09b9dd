package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/text"
)

// Choice says which of several runs is meant.
type Choice struct {
	ID  string // of a run, or of a series of repetitions
	All bool
	// Strict refuses to guess, and to pass over a broken file that may matter. It takes a series whole.
	Strict bool
	// Series takes the newest run with all its repetitions.
	Series bool
}

// Choose returns the runs that are meant, each with at least one journal, and
// what the user should be told about the choice.
func (f *Found) Choose(choice Choice) (chosen []*Run, notes []string, err error) {
	if len(f.Runs) == 0 {
		noJournal := fmt.Errorf("%s: no journal (*%s) is there", f.paths, journal.Extension)
		return nil, nil, errors.Join(append(f.Errors(), noJournal)...)
	}
	for _, err := range f.Errors() {
		notes = append(notes, "skipping "+err.Error())
	}
	newest := f.Runs[len(f.Runs)-1]
	oneSeries := newest.Series != "" &&
		!slices.ContainsFunc(f.Runs, func(r *Run) bool { return r.Series != newest.Series })
	switch {
	case choice.ID != "":
		isOther := func(r *Run) bool { return r.ID != choice.ID && r.Series != choice.ID }
		chosen = slices.DeleteFunc(slices.Clone(f.Runs), isOther)
		if len(chosen) == 0 {
			return nil, nil, fmt.Errorf("%s: no run has the id %s; %s", f.paths, choice.ID, f.list())
		}
	case choice.All, f.named, len(f.Runs) == 1, choice.Strict && oneSeries:
		chosen = f.Runs
	case choice.Strict:
		return nil, nil, fmt.Errorf("%s holds %d runs: choose one with --run ID, or merge them with --all; %s",
			f.paths, len(f.Runs), f.list())
	case choice.Series && newest.Series != "":
		chosen = slices.DeleteFunc(slices.Clone(f.Runs), func(r *Run) bool { return r.Series != newest.Series })
		if !oneSeries {
			notes = append(notes, fmt.Sprintf("%s holds %d runs; using the newest repetitions, %s (see --run and --all)",
				f.paths, len(f.Runs), newest.Series))
		}
	default:
		chosen = []*Run{newest}
		notes = append(notes, fmt.Sprintf("%s holds %d runs; using the newest, %s (see --run and --all)",
			f.paths, len(f.Runs), newest.ID))
	}
	for _, r := range chosen {
		if len(r.Journals) == 0 {
			return nil, nil, f.NoTrace(r)
		}
	}
	if choice.Strict {
		if err := f.checkBroken(choice, chosen); err != nil {
			return nil, nil, err
		}
	}
	return chosen, notes, nil
}

// NoTrace is the error for a run without a journal.
func (f *Found) NoTrace(r *Run) error {
	if errs := f.ErrorsOf(r); len(errs) > 0 {
		return fmt.Errorf("run %s left no trace that can be read: %w", r.ID, errs[0])
	}
	if err := r.CheckEnded(); err != nil {
		return fmt.Errorf("%w; it has left no trace; see omptel doctor -- %s", err, text.ShellWord(r.Program))
	}
	cause := "no process loaded the tool"
	if failure := r.Failure(); failure != "" {
		cause += "; it " + failure
	}
	return fmt.Errorf("run %s left no trace, because %s; to learn why: omptel doctor -- %s",
		r.ID, cause, text.ShellWord(r.Program))
}

// list names the newest few runs, and a series only once.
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
