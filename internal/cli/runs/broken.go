package runs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/text"
)

// brokenFile has the name of a journal, a record or an exit record, and cannot be read as one.
type brokenFile struct {
	path     string
	err      error
	modified time.Time
}

func (b brokenFile) name() string { return filepath.Base(b.path) }

// isOurs reports whether omptel can have made it. It makes no FIFOs and no such folders.
func (b brokenFile) isOurs() bool { return !errors.Is(b.err, journal.ErrNotFile) }

func (b brokenFile) isJournal() bool { return b.isOurs() && filepath.Ext(b.path) == journal.Extension }

func (b brokenFile) isMark() bool { return filepath.Ext(b.path) == markExtension }

// noteBroken keeps the error, if any, of reading a file in a folder.
func (f *Found) noteBroken(path string, err error) {
	// macOS keeps the attributes of a file x in ._x.
	if err == nil || strings.HasPrefix(filepath.Base(path), "._") {
		return
	}
	if info, gone := os.Lstat(path); gone == nil {
		f.broken = append(f.broken, brokenFile{path, err, info.ModTime()})
	}
}

// Errors says which files in the folders cannot be read.
func (f *Found) Errors() (errs []error) {
	for _, b := range f.broken {
		errs = append(errs, b.err)
	}
	return errs
}

// ErrorsOf is Errors for the files that may be a part of one run.
func (f *Found) ErrorsOf(r *Run) (errs []error) {
	for _, b := range f.broken {
		if f.mayHold(r, b) {
			errs = append(errs, b.err)
		}
	}
	return errs
}

func (f *Found) assignUnreadable() {
	for _, b := range f.broken {
		for _, r := range f.Runs {
			if (b.isJournal() || b.isMark()) && f.mayHold(r, b) {
				r.Unreadable = append(r.Unreadable, text.Valid(b.err.Error()))
			}
		}
	}
}

// checkBroken fails if a broken file may be a part of the chosen runs, or all that is left of a newer one.
func (f *Found) checkBroken(choice Choice, chosen []*Run) error {
	newest := chosen[len(chosen)-1]
	for _, b := range slices.Concat(f.broken, f.nameless(chosen)) {
		if !b.isOurs() {
			continue
		}
		mayBeOf := func(r *Run) bool { return f.mayHold(r, b) || f.isOfSeries(r, choice, b) }
		if i := slices.IndexFunc(chosen, mayBeOf); i >= 0 {
			return fmt.Errorf("%w; it may be a part of run %s, whose counts would then mislead; "+
				"if it is not, remove it", b.err, chosen[i].ID)
		}
		if choice.All {
			return fmt.Errorf("%w; --all needs every run whole, so remove it, or choose a run with --run ID", b.err)
		}
		if choice.ID == "" && !b.modified.Before(newest.began()) {
			return fmt.Errorf("%w; it may be all that is left of a run after %s; remove it, or choose with --run %s",
				b.err, newest.ID, text.ShellWord(newest.ID))
		}
	}
	return nil
}

// nameless returns the journals, outside the chosen runs, that do not say whose they are.
func (f *Found) nameless(chosen []*Run) (files []brokenFile) {
	for _, r := range f.Runs {
		for _, j := range r.Journals {
			if len(j.Facts) > 0 || slices.Contains(chosen, r) {
				continue
			}
			if info, err := os.Stat(j.Path); err == nil {
				files = append(files, brokenFile{j.Path, fmt.Errorf("%s: its header is damaged", j.Path), info.ModTime()})
			}
		}
	}
	return files
}

// isOfSeries reports whether b is the record of another repetition of r, when the whole series is meant.
func (f *Found) isOfSeries(r *Run, choice Choice, b brokenFile) bool {
	if r.Series == "" || choice.ID == r.ID {
		return false
	}
	for i := range len(f.Runs) + len(f.broken) {
		if strings.HasPrefix(b.name(), hashOf(fmt.Sprintf("%s.%d", r.Series, i+1))) {
			return true
		}
	}
	return false
}

// mayHold reports whether b may be a part of r. A record's name tells. A journal
// is named in its run's record, or else has only its name and its time to go by.
func (f *Found) mayHold(r *Run, b brokenFile) bool {
	names := func(r *Run) bool { return slices.Contains(r.Files, b.name()) }
	switch {
	case filepath.Ext(b.path) == exitExtension, b.isMark():
		return b.isOurs() && strings.HasPrefix(b.name(), hashOf(r.ID))
	case !b.isJournal():
		return b.isOurs() && b.name() == recordName(r.ID)
	case names(r):
		return true
	case len(r.Files) > 0 && !r.Reused, slices.ContainsFunc(f.Runs, names):
		return false
	case r.recorded && !r.Reused:
		return !b.modified.Before(r.began())
	case len(r.Journals) == 0:
		return false
	}
	j := r.Journals[0]
	if j.Facts.Text("OMPTEL_RUN_ID") != "" {
		// The process may have been the run's first, and so be older than all that can be read.
		return b.modified.After(r.began().Add(-time.Hour))
	}
	prefix := j.Program + "."
	if j.Rank == model.NoRank && strings.HasPrefix(filepath.Base(j.Path), prefix) &&
		!strings.HasPrefix(b.name(), prefix) {
		return false // the run is one program and its forks, and their journals bear its name
	}
	return !b.modified.Before(r.began())
}

// began is a time that no file of the run is older than. It looks at the files
// too, since a file server has its own clock.
func (r *Run) began() time.Time {
	times := []time.Time{r.Start}
	for _, j := range r.Journals {
		if origin, ok := j.Facts.Number("origin_start"); ok {
			times = append(times, time.Unix(0, origin))
		}
		if info, err := os.Stat(j.Path); err == nil {
			times = append(times, info.ModTime())
		}
	}
	return slices.MinFunc(times, time.Time.Compare)
}
