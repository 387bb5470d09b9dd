package model

import (
	"cmp"
	"fmt"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"omptel/internal/source"
)

// ObservedEnd is what is known of a process's end from outside its journal. The zero value is nothing.
type ObservedEnd struct {
	Running    bool           // it is alive on this machine
	Signal     syscall.Signal // that omptel run saw end it
	Exited     bool           // omptel run saw it exit, with Status
	Status     int
	Elsewhere  bool           // it is of another machine, where it may be alive
	Hint       string         // a sentence on how the script or the launcher around it ended, if badly
	HintSignal syscall.Signal // by which that suggests that it, or one of its processes, ended
}

// SignalName is such as "SIGSEGV".
func SignalName(s syscall.Signal) string {
	return cmp.Or(unix.SignalName(s), fmt.Sprint("signal ", int(s)))
}

// IsRunning reports whether the process is alive, and has not closed its journal.
func (r *Result) IsRunning() bool { return r.Observed.Running && !r.Closed && !r.Replaced }

// KnownStatus returns the process's exit status, if its journal has one or omptel run saw it.
func (r *Result) KnownStatus() (status int, known bool) {
	if r.Observed.Exited {
		return r.Observed.Status, true
	}
	return r.ExitStatus, r.Exited
}

// EndedByItself reports whether the process is known to have called exit, _exit or exec,
// so that nothing cut its work short.
func (r *Result) EndedByItself() bool {
	_, exited := r.KnownStatus()
	return r.Closed || exited || r.Replaced
}

// Ending says how the process ended, in words that follow its name, such as
// "ended by SIGSEGV in the kernel at storm.c:25". It is "" after a clean exit.
func (r *Result) Ending() string {
	status, exited := r.KnownStatus()
	switch observed := r.Observed; {
	case observed.Signal != 0 && r.Closed:
		return "ended by " + SignalName(observed.Signal) + " during its exit"
	case observed.Signal != 0:
		return "ended by " + SignalName(observed.Signal) + r.LastPlace()
	case r.Closed:
		return ""
	case r.IsRunning():
		return "is still running"
	case len(r.Damage) > 0 || r.StopReason != 0:
		return "has a trace that stops before its end"
	case r.Replaced:
		return "became another program by exec"
	case exited:
		return fmt.Sprintf("exited with status %d%s, without its exit handlers", status, r.LastPlace())
	case observed.Elsewhere:
		return "has recorded no clean exit; whether it has ended is not known on this machine"
	}
	return "had no clean exit; how it ended is not known"
}

// lastSpans returns the innermost of each thread's spans that were offloading at the end, or else in a call of MPI.
func (r *Result) lastSpans() (spans []Open) {
	if len(r.lossesInKeptPart()) > 0 || r.Paused {
		return nil
	}
	for _, open := range r.InFlight {
		known := slices.IndexFunc(spans, func(other Open) bool { return other.TID == open.TID })
		switch {
		case !open.Kind.IsOffload():
		case known < 0:
			spans = append(spans, open)
		case !open.Kind.IsRegion():
			spans[known] = open
		}
	}
	if len(spans) > 0 {
		return spans
	}
	return slices.DeleteFunc(slices.Clone(r.InFlight), func(open Open) bool { return open.Kind != MPI })
}

func (o Open) words() string {
	switch {
	case o.Kind == MPI:
		return " in " + o.Site.Routine + " at " + o.Site.Where()
	case o.Kind.IsRegion():
		return " in the " + o.Kind.words() + " region at " + o.Site.Where()
	}
	return " in the " + o.Kind.words() + " at " + o.Site.Where()
}

// LastSite is where the process was at its end, or nil if that is not known. Where
// threads were at different places, nothing says which of them was at fault.
func (r *Result) LastSite() *source.Site {
	spans := r.lastSpans()
	if len(spans) == 0 || slices.ContainsFunc(spans, func(o Open) bool { return o.words() != spans[0].words() }) {
		return nil
	}
	return spans[0].Site
}

// LastPlace goes on with a sentence: what the process was doing at its end. It is "" if that is not known.
func (r *Result) LastPlace() string {
	switch spans := r.lastSpans(); {
	case r.LastSite() != nil:
		return spans[0].words()
	case len(spans) > 0 && spans[0].Kind != MPI:
		return fmt.Sprintf(" while %d threads were offloading", len(spans))
	}
	return ""
}
