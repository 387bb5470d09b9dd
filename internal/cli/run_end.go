package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"omptel/internal/cli/launch"
	"omptel/internal/cli/runs"
)

// untraced deals with a folder that cannot be written: it runs the program all the same, unless --strict is given.
func (a *app) untraced(t *tracing, cause error) error {
	if t.strict {
		return fmt.Errorf("cannot trace, so --strict does not run %s: %w; choose another folder with -o",
			t.command[0], cause)
	}
	a.say("not tracing: %v; choose another folder with -o", cause)
	if len(filesIn(t.folder)) > 0 {
		a.say("warning: any trace in %s is of an earlier run; in CI, use run --strict", t.folder)
	}
	return a.execute(t, nil)
}

// recordEnd saves how the program ended, given the journals that it left.
// It returns what kept the program from being traced whole.
func (a *app) recordEnd(t *tracing, exit *runs.ExitRecord, journals []runs.Journal) error {
	exit.End = time.Now()
	exit.Status = a.exit.Status
	exit.Signal = int(a.exit.Signal)
	exit.Child = runs.NewChild(a.exit.PID)
	var problem error
	for _, j := range journals {
		exit.Files = append(exit.Files, filepath.Base(j.Path))
		if j.Lost > 0 {
			problem = fmt.Errorf("recording stopped early in %s; look for a full disk, or raise OMPTEL_MAX_SIZE",
				j.Path)
		}
	}
	// A process that cannot write its journal leaves nothing behind, so that has to be inferred.
	if err := checkRoom(t.folder); err != nil {
		exit.Untraced = fmt.Sprintf("%s had no room for a journal when %s ended (%v), so one may be missing",
			t.folder, exit.Program, err)
	} else if len(journals) == 0 && exit.Status == 0 {
		if program, _ := launch.OffloadProgram(t.command); program != "" {
			exit.Untraced = program + " uses offloading, but left no journal"
		}
	}
	if exit.Untraced != "" {
		problem = errors.New(exit.Untraced)
	}
	if err := exit.Finish(t.folder); err != nil && problem == nil {
		problem = fmt.Errorf("cannot record how %s ended: %w", exit.Program, err)
	}
	return problem
}

// checkRoom fails if a folder could not take the beginning of a journal: its head, and two slots.
func checkRoom(folder string) error {
	const size = 80 << 10
	if err := os.MkdirAll(folder, 0o777); err != nil { // the program may have removed it
		return errors.Unwrap(err)
	}
	file, err := os.CreateTemp(folder, ".room-")
	if err != nil {
		return errors.Unwrap(err)
	}
	_ = os.Remove(file.Name()) // at once, so that a kill leaves nothing
	_, err = file.Write(make([]byte, size))
	return errors.Unwrap(cmp.Or(err, file.Close()))
}

// tracingFailed makes a problem with the trace an error under --strict, and else a warning.
func (a *app) tracingFailed(t *tracing, problem error) error {
	if problem == nil {
		return nil
	}
	if t.strict {
		return fmt.Errorf("tracing failed: %w", problem)
	}
	a.say("warning: %v", problem)
	return nil
}
