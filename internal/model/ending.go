package model

import (
	"cmp"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// ObservedEnd is what is known of a process's end from outside its journal. The zero value is nothing.
type ObservedEnd struct {
	Running   bool           // it is alive on this machine
	Signal    syscall.Signal // that omptel run saw end it
	Exited    bool           // omptel run saw it exit, with Status
	Status    int
	Elsewhere bool   // it is of another machine, where it may be alive
	Hint      string // a sentence on how the script or the launcher around it ended, if badly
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
		return "ended by " + SignalName(observed.Signal) + r.lastPlace()
	case r.Closed:
		return ""
	case r.IsRunning():
		return "is still running"
	case len(r.Damage) > 0 || r.StopReason != 0:
		return "has a trace that stops before its end"
	case r.Replaced:
		return "became another program by exec"
	case exited:
		return fmt.Sprintf("exited with status %d%s, without its exit handlers", status, r.lastPlace())
	case observed.Elsewhere:
		return "has recorded no clean exit; whether it has ended is not known on this machine"
	}
	return "had no clean exit; how it ended is not known"
}

// lastPlace goes on with a sentence: what was being offloaded at the end. It is "" if that is not
// known. Where threads were at different places, nothing says which of them was at fault.
func (r *Result) lastPlace() string {
	if len(r.lossesInKeptPart()) > 0 || r.Paused {
		return ""
	}
	innermost := map[uint32]Open{}
	for _, open := range r.InFlight {
		if _, known := innermost[open.TID]; open.Kind.IsOffload() && (!known || !open.Kind.IsRegion()) {
			innermost[open.TID] = open
		}
	}
	place := ""
	for _, open := range innermost {
		what := open.Kind.words()
		if open.Kind.IsRegion() {
			what += " region"
		}
		here := " in the " + what + " at " + open.Site.Where()
		if place != "" && place != here {
			return fmt.Sprintf(" while %d threads were offloading", len(innermost))
		}
		place = here
	}
	return place
}
