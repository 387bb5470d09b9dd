package runs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"omptel/internal/model"
)

// CheckEnded fails if omptel run is still tracing a part of the run, or could not trace one.
func (r *Run) CheckEnded() error {
	for _, e := range r.Exits {
		switch {
		case e.lockError != nil:
			return fmt.Errorf("run %s is still running: omptel run has not seen %s end; wait for it", r.ID, e.subject())
		case e.Untraced != "":
			return fmt.Errorf("run %s was not traced whole: %s; mend that, and run it again in an empty folder",
				r.ID, e.Untraced)
		}
	}
	return nil
}

// Failure says what omptel run saw go wrong, in words that follow the run's name; or is "".
func (r *Run) Failure() string {
	var failed, unseen []string
	for _, e := range r.Exits {
		how := fmt.Sprint("exited with status ", e.Status)
		if e.Signal != 0 {
			how = fmt.Sprint("was ended by signal ", e.Signal)
		}
		switch {
		case e.End.IsZero():
			unseen = append(unseen, "had its omptel run killed before the end of "+e.subject())
		case e.Status == 0:
		case len(r.Exits) == 1:
			failed = append(failed, how)
		default:
			failed = append(failed, "includes "+e.subject()+", which "+how)
		}
	}
	// A launcher kills the other ranks when one fails, so that one comes first.
	failed = append(failed, unseen...)
	if len(failed) == 0 && r.Signal != 0 {
		return fmt.Sprint("was ended by signal ", r.Signal) // an older omptel recorded no more
	}
	return firstOf(failed)
}

func firstOf(failures []string) string {
	switch len(failures) {
	case 0:
		return ""
	case 1:
		return failures[0]
	}
	return fmt.Sprintf("%s (the first of %d failures)", failures[0], len(failures))
}

// Programs names what was run. Several omptel run may have started a program each.
func (r *Run) Programs() string {
	var names []string
	for _, e := range r.Exits {
		names = append(names, e.Program)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > 1 {
		return fmt.Sprintf("%d programs", len(names))
	}
	return r.Program
}

// Ended is when the last of the run's programs and processes did.
func (r *Run) Ended(results []*model.Result) time.Time {
	times := []time.Time{r.Start}
	for _, e := range r.Exits {
		times = append(times, e.End)
	}
	for _, p := range results {
		times = append(times, p.Start.Add(time.Duration(p.End)))
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// IsRunning reports whether a process is alive on this machine. It then has its journal mapped.
func IsRunning(p *model.Process) bool {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.PID))
	return bytes.Contains(maps, []byte("/"+filepath.Base(p.Path)+"\n"))
}

// Unclean describes, as Failure does, the processes of a run that had no clean exit and are no workers; or is "".
// A process is excused by the program that it became by exec. Without libomptel-exit.so a journal cannot
// tell _exit from a kill, so there a clean ancestor excuses it too. Another test or rank does not.
func Unclean(results []*model.Result) string {
	type key struct{ host, pid string }
	byPID := map[key][]*model.Result{}
	for _, p := range results {
		k := key{p.Host, p.Facts.Text("pid")}
		byPID[k] = append(byPID[k], p)
	}
	excused := map[*model.Result]bool{}
	var isExcused func(*model.Result) bool
	isExcused = func(p *model.Result) bool {
		if known, seen := excused[p]; seen || p.EndedByItself() {
			return known || p.EndedByItself()
		}
		excused[p] = false // pids are used again, so the search may come back here
		by := func(fact string, related func(*model.Result) bool) bool {
			candidates := byPID[key{p.Host, p.Facts.Text(fact)}]
			return slices.ContainsFunc(candidates, func(q *model.Result) bool { return related(q) && isExcused(q) })
		}
		isSuccessor := func(q *model.Result) bool {
			return q.Start.After(p.Start) && q.Rank == p.Rank && q.Test == p.Test &&
				sameFacts(p, q, "parent_pid", "OMPTEL_STARTED_BY")
		}
		isOrigin := func(q *model.Result) bool { return q.Family() == p.Family() }
		isParent := func(q *model.Result) bool { return q.Test == p.Test && q.Rank == p.Rank }
		mayBeWorker := p.Facts.Text("exit_shim") != "1"
		excused[p] = by("pid", isSuccessor) || mayBeWorker && (by("origin_pid", isOrigin) || by("parent_pid", isParent))
		return excused[p]
	}
	var failures []string
	for _, p := range results {
		if !isExcused(p) {
			who := subject(p.Program, p.Test, p.Rank)
			failures = append(failures, fmt.Sprintf("had no clean exit of %s (pid %d)", who, p.PID))
		}
	}
	return firstOf(failures)
}

func sameFacts(p, q *model.Result, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return p.Facts.Text(name) != q.Facts.Text(name) })
}
