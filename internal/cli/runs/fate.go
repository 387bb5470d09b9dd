package runs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

func (c *Child) wrote(j Journal) bool {
	parent, _ := j.Facts.Number("parent_pid")
	return *c == Child{j.Host, j.PID, parent}
}

// FateOf says what is known of the end of one of the run's processes. omptel run sees only its
// own child end, so for the processes of a script or a launcher there is at most a hint.
func (r *Run) FateOf(j Journal) model.Fate {
	fate := model.Fate{Running: IsRunning(j.Process), Elsewhere: j.Host != "" && j.Host != thisHost()}
	if o := r.outcomeOf(j); o != nil && !o.End.IsZero() && !fate.Running {
		if r.isChild(o, j) {
			fate.Signal, fate.Exited, fate.Status = syscall.Signal(o.Signal), o.Signal == 0, o.Status
		} else if !slices.ContainsFunc(r.Journals, func(other Journal) bool { return r.isChild(o, other) }) {
			fate.Hint = o.hint()
		}
	}
	return fate
}

// outcomeOf returns that of the innermost omptel run around a process, or nil.
func (r *Run) outcomeOf(j Journal) *Outcome {
	for _, token := range slices.Backward(j.tokens()) {
		if i := slices.IndexFunc(r.Outcomes, func(o *Outcome) bool { return o.Token == token }); i >= 0 {
			return r.Outcomes[i]
		}
	}
	if len(r.Outcomes) == 0 && r.Signal != 0 && !r.Reused { // an older omptel recorded no more
		return &Outcome{Program: r.Program, End: r.Start, Signal: r.Signal}
	}
	return nil
}

// isChild reports whether a journal is that of the very process whose end an outcome has.
func (r *Run) isChild(o *Outcome, j Journal) bool {
	started := func(other Journal) bool { return o.Token == "" || o.Started(other) }
	if o.Child != nil { // after an exec, the last program is the one that ended
		return o.Child.wrote(j) && !slices.ContainsFunc(r.Journals, func(other Journal) bool {
			return other.Start.After(j.Start) && o.Child.wrote(other) && started(other)
		})
	}
	// An older omptel kept no pid, so the program must be the only one of its name, forks aside.
	isProgram := func(other Journal) bool {
		return other.Program == filepath.Base(o.Program) && other.Facts.Text("origin_pid") == other.Facts.Text("pid") && started(other)
	}
	return isProgram(j) && !slices.ContainsFunc(r.Journals, func(other Journal) bool { return other.Path != j.Path && isProgram(other) })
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
