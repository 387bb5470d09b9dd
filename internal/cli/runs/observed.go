package runs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"omptel/internal/model"
	"omptel/internal/text"
)

// Child identifies the process that omptel run started. A pid alone may be that of another node or container too.
type Child struct {
	Host   string `json:"host"`
	PID    int64  `json:"pid"`
	Parent int64  `json:"parent_pid"`
}

// NewChild describes a process that this one has started.
func NewChild(pid int) *Child {
	return &Child{Host: thisHost(), PID: int64(pid), Parent: int64(os.Getpid())}
}

func thisHost() string {
	host, _ := os.Hostname()
	return text.Valid(host)
}

// asChild is what omptel run would have recorded, had it started the journal's process.
func (j Journal) asChild() Child {
	parent, _ := j.Facts.Number("parent_pid")
	return Child{j.Host, j.PID, parent}
}

// ObservedEndOf says what is known of the end of one of the run's processes. omptel run sees only its
// own child end, so for the processes of a script or a launcher there is at most a hint.
// It is safe for concurrent use. The run's journals and exit records must not change after the first call.
func (r *Run) ObservedEndOf(j Journal) model.ObservedEnd {
	observed := model.ObservedEnd{Running: IsRunning(j.Process), Elsewhere: j.Host != "" && j.Host != thisHost()}
	if e := r.exitOf(j); e != nil && !e.End.IsZero() && !observed.Running {
		if child, left := r.ends().childOf[e]; !left {
			observed.Hint, observed.HintSignal = e.hint(j.Facts.Text("PMI_RANK") != "")
		} else if child == j.Path {
			observed.Signal = syscall.Signal(e.Signal)
			observed.Exited = e.Signal == 0
			observed.Status = e.Status
		}
	}
	return observed
}

// endIndex leads from a run's journals to its exit records and back. There may be one for each of 10,000 ranks.
type endIndex struct {
	once    sync.Once
	byToken map[string]*ExitRecord
	ofAll   *ExitRecord            // made of the signal in the record, where an older omptel recorded no more
	childOf map[*ExitRecord]string // the journal of the very process whose end it has, if that left one
}

func (r *Run) ends() *endIndex {
	x := &r.endIndex
	x.once.Do(func() {
		x.byToken = map[string]*ExitRecord{}
		x.childOf = map[*ExitRecord]string{}
		exits := r.Exits
		if len(exits) == 0 && r.Signal != 0 && !r.Reused {
			x.ofAll = &ExitRecord{Program: r.Program, End: r.Start, Signal: r.Signal}
			exits = []*ExitRecord{x.ofAll}
		}
		byChild := map[Child][]Journal{}
		for _, j := range r.Journals {
			byChild[j.asChild()] = append(byChild[j.asChild()], j)
		}
		for _, e := range exits {
			x.byToken[e.Token] = e
			if e.Child != nil {
				x.noteLastProgram(e, byChild[*e.Child])
			} else if !e.End.IsZero() {
				x.noteOnlyProgram(e, r.Journals)
			}
		}
	})
	return x
}

// noteLastProgram takes the journals with the child's pid. After an exec, the last program is the one that ended.
func (x *endIndex) noteLastProgram(e *ExitRecord, journals []Journal) {
	marked := slices.DeleteFunc(slices.Clone(journals), func(j Journal) bool { return !e.Started(j) })
	if len(marked) > 0 {
		x.childOf[e] = slices.MaxFunc(marked, func(a, b Journal) int { return a.Start.Compare(b.Start) }).Path
	}
}

// noteOnlyProgram is for the files of an older omptel, which kept no pid.
// The program must be the only one of its name, forks aside.
func (x *endIndex) noteOnlyProgram(e *ExitRecord, journals []Journal) {
	named := slices.DeleteFunc(slices.Clone(journals), func(j Journal) bool {
		isFork := j.Facts.Text("origin_pid") != j.Facts.Text("pid")
		return j.Program != filepath.Base(e.Program) || isFork || e.Token != "" && !e.Started(j)
	})
	if len(named) == 1 {
		x.childOf[e] = named[0].Path
	}
}

// exitOf returns that of the innermost omptel run around a process, or nil.
func (r *Run) exitOf(j Journal) *ExitRecord {
	x := r.ends()
	for _, token := range slices.Backward(j.tokens()) {
		if e := x.byToken[token]; e != nil {
			return e
		}
	}
	return x.ofAll
}

// hint says how the program ended, for the processes under it, and which signal that suggests.
// A shell exits with 128 more than a signal's number, and MPICH's launcher with the number itself.
func (e *ExitRecord) hint(underMPICH bool) (string, syscall.Signal) {
	const shellBase, lastSignal = 128, 64
	faults := []syscall.Signal{syscall.SIGILL, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV}
	who := "The command that omptel run started, " + filepath.Base(e.Program) + ", "
	signal := syscall.Signal(e.Status % shellBase)
	switch {
	case e.Signal != 0:
		return who + "ended by " + model.SignalName(syscall.Signal(e.Signal)) + ".", syscall.Signal(e.Signal)
	case e.Status > shellBase && signal <= lastSignal, underMPICH && slices.Contains(faults, signal):
		return fmt.Sprintf("%sexited with status %d, which often means that one of its processes ended by %s.",
			who, e.Status, model.SignalName(signal)), signal
	case e.Status != 0:
		return fmt.Sprintf("%sexited with status %d.", who, e.Status), 0
	}
	return "", 0
}
