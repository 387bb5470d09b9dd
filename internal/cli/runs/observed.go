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
// It is safe for concurrent use. The run's journals and outcomes must not change after the first call.
func (r *Run) ObservedEndOf(j Journal) model.ObservedEnd {
	observed := model.ObservedEnd{Running: IsRunning(j.Process), Elsewhere: j.Host != "" && j.Host != thisHost()}
	if o := r.outcomeOf(j); o != nil && !o.End.IsZero() && !observed.Running {
		if child, left := r.ends().childOf[o]; !left {
			observed.Hint = o.hint()
		} else if child == j.Path {
			observed.Signal = syscall.Signal(o.Signal)
			observed.Exited = o.Signal == 0
			observed.Status = o.Status
		}
	}
	return observed
}

// endIndex leads from a run's journals to its outcomes and back, of which there may be one for each of 10,000 ranks.
type endIndex struct {
	once    sync.Once
	byToken map[string]*Outcome
	ofAll   *Outcome            // made of the signal in the record, where an older omptel recorded no more
	childOf map[*Outcome]string // the journal of the very process whose end it has, if that left one
}

func (r *Run) ends() *endIndex {
	x := &r.endIndex
	x.once.Do(func() {
		x.byToken = map[string]*Outcome{}
		x.childOf = map[*Outcome]string{}
		outcomes := r.Outcomes
		if len(outcomes) == 0 && r.Signal != 0 && !r.Reused {
			x.ofAll = &Outcome{Program: r.Program, End: r.Start, Signal: r.Signal}
			outcomes = []*Outcome{x.ofAll}
		}
		byChild := map[Child][]Journal{}
		for _, j := range r.Journals {
			byChild[j.asChild()] = append(byChild[j.asChild()], j)
		}
		for _, o := range outcomes {
			x.byToken[o.Token] = o
			if o.Child != nil {
				x.noteLastProgram(o, byChild[*o.Child])
			} else if !o.End.IsZero() {
				x.noteOnlyProgram(o, r.Journals)
			}
		}
	})
	return x
}

// noteLastProgram takes the journals with the child's pid. After an exec, the last program is the one that ended.
func (x *endIndex) noteLastProgram(o *Outcome, journals []Journal) {
	marked := slices.DeleteFunc(slices.Clone(journals), func(j Journal) bool { return !o.Started(j) })
	if len(marked) > 0 {
		x.childOf[o] = slices.MaxFunc(marked, func(a, b Journal) int { return a.Start.Compare(b.Start) }).Path
	}
}

// noteOnlyProgram is for the files of an older omptel, which kept no pid.
// The program must be the only one of its name, forks aside.
func (x *endIndex) noteOnlyProgram(o *Outcome, journals []Journal) {
	named := slices.DeleteFunc(slices.Clone(journals), func(j Journal) bool {
		isFork := j.Facts.Text("origin_pid") != j.Facts.Text("pid")
		return j.Program != filepath.Base(o.Program) || isFork || o.Token != "" && !o.Started(j)
	})
	if len(named) == 1 {
		x.childOf[o] = named[0].Path
	}
}

// outcomeOf returns that of the innermost omptel run around a process, or nil.
func (r *Run) outcomeOf(j Journal) *Outcome {
	x := r.ends()
	for _, token := range slices.Backward(j.tokens()) {
		if o := x.byToken[token]; o != nil {
			return o
		}
	}
	return x.ofAll
}

// hint says how the program ended, for the processes under it.
func (o *Outcome) hint() string {
	const shellBase, lastSignal = 128, 64
	who := "The command that omptel run started, " + filepath.Base(o.Program) + ", "
	switch {
	case o.Signal != 0:
		return who + "ended by " + model.SignalName(syscall.Signal(o.Signal)) + "."
	case o.Status > shellBase && o.Status <= shellBase+lastSignal:
		return fmt.Sprintf("%sexited with status %d, which often means that one of its processes ended by %s.",
			who, o.Status, model.SignalName(syscall.Signal(o.Status-shellBase)))
	case o.Status != 0:
		return fmt.Sprintf("%sexited with status %d.", who, o.Status)
	}
	return ""
}
