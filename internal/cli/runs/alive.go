package runs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// Command identifies an omptel run on any machine and in any container.
type Command struct {
	Host     string `json:"host"`
	PIDSpace string `json:"pid_space"`
	Process  string `json:"process"` // its pid and its start time, as PID-TICKS
}

func thisCommand() *Command {
	return &Command{thisHost(), thisPIDSpace(), fmt.Sprintf("%d-%s", os.Getpid(), startTime(os.Getpid()))}
}

// liveness is what is known of whether a run's processes have ended.
type liveness struct {
	alive   string    // names a process that is known to live
	unknown string    // why one may live
	end     time.Time // the last moment at which any is known to have lived
}

func (l *liveness) add(other liveness) {
	l.alive = cmp.Or(l.alive, other.alive)
	l.unknown = cmp.Or(l.unknown, other.unknown)
	if other.end.After(l.end) {
		l.end = other.end
	}
}

func (r *Run) liveness() liveness {
	l := liveness{end: r.Start}
	for _, j := range r.Journals {
		l.add(r.livenessOf(j))
	}
	for _, e := range r.Exits {
		l.add(e.liveness())
	}
	// Without an exit file, as from omptel 0.1, only a signal or the journals show an end.
	if r.recorded && len(r.Exits) == 0 && r.Signal == 0 && len(r.Files)+len(r.Journals) == 0 {
		l.add(liveness{unknown: "its omptel run has recorded no end"})
	}
	// A rank has no journal until it uses OpenMP, but its launcher waits for it.
	if r.MissingRanks() != "" && slices.ContainsFunc(r.Journals, func(j Journal) bool {
		return j.Facts.Text("pid_space") == thisPIDSpace() && isAlive(j.Facts.Text("launcher"))
	}) {
		l.add(liveness{unknown: "it lacks ranks, and their launcher is still running"})
	}
	return l
}

// MayBeRunning reports whether a process that has not closed its journal may go on writing it.
func (r *Run) MayBeRunning(j Journal) bool {
	if locked, _ := journal.Locked(j.Path); locked || IsRunning(j.Process) {
		return true
	}
	e := r.exitOf(j)
	return (e == nil || e.End.IsZero()) && !isThisMachine(j.Host, j.Facts.Text("pid_space"), j.Start)
}

// LacksExitRecord reports whether omptel run started a process, and its file on how that ended is not at hand.
func (r *Run) LacksExitRecord(j Journal) bool { return len(j.tokens()) > 0 && r.exitOf(j) == nil }

func (r *Run) livenessOf(j Journal) (l liveness) {
	file, err := journal.Open(j.Path)
	if err != nil {
		return liveness{unknown: err.Error()}
	}
	defer func() { _ = file.Close() }()
	// The lock is asked first, so that a process that ends meanwhile is seen as one or the other.
	locked, noLocks := journal.Locked(j.Path)
	end, closed := file.End()
	l.end = end
	who := fmt.Sprintf("%s (pid %d on %s)", subject(j.Program, "", j.Rank), j.PID, cmp.Or(j.Host, "an unknown host"))
	switch e := r.exitOf(j); {
	case locked || IsRunning(j.Process):
		l.alive = who
	case journal.FamilyLives(j.Path):
		l.alive = "a child of " + who
	case closed, e != nil && e.Child != nil && *e.Child == j.asChild(): // it recorded its end, or omptel run saw that
	case !isThisMachine(j.Host, j.Facts.Text("pid_space"), j.Start):
		l.unknown = who + " has recorded no end, and is not of this machine"
	case noLocks == nil && file.KeepsLock(): // it would hold its lock if it lived
	default:
		l.unknown = who + " has recorded no end, and its journal may still be open"
	}
	return l
}

// liveness is that of the omptel run, which reads the journals after it has saved the end.
func (e *ExitRecord) liveness() liveness {
	l := liveness{end: e.End}
	who := "the omptel run of " + e.subject()
	by := cmp.Or(e.By, new(Command))
	switch {
	case by.PIDSpace == thisPIDSpace() && isAlive(by.Process), errors.Is(e.lockError, unix.EWOULDBLOCK):
		l.alive = who
	case !e.End.IsZero(), by.PIDSpace == thisPIDSpace():
	case e.lockError != nil:
		l.unknown = fmt.Sprintf("%s has recorded no end, and its lock cannot be tested: %v", who, e.lockError)
	case !isThisMachine(by.Host, by.PIDSpace, e.Start):
		host := cmp.Or(by.Host, "an unknown host")
		l.unknown = fmt.Sprintf("%s on %s has recorded no end, and is not of this machine", who, host)
	}
	return l
}

// startedProcesses names, by the token of an omptel run, a process of this machine that it has
// started. One that a script has left in the background may have no journal yet.
func startedProcesses() map[string]string {
	started := map[string]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environment, _ := os.ReadFile(path) // that of another user's process cannot be read
		pid := filepath.Base(filepath.Dir(path))
		variables := journal.Facts(strings.Split(string(environment), "\x00"))
		for token := range strings.FieldsSeq(variables.Text("OMPTEL_STARTED_BY")) {
			started[token] = "a process that it started (pid " + pid + ")"
		}
	}
	return started
}

var thisPIDSpace = sync.OnceValue(pidSpace)

func shortHost() string { return model.ShortHost(thisHost()) }

// isThisMachine reports whether a process would have its locks in this kernel. Containers share
// the boot id at the head of a pid space, and machines may share a name.
func isThisMachine(host, space string, start time.Time) bool {
	const bootID = 36
	if len(space) > bootID && !start.Before(bootTime()) {
		return strings.HasPrefix(thisPIDSpace(), space[:bootID])
	}
	return host == thisHost()
}

func bootTime() time.Time {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) // Linux has this clock
	return time.Now().Add(-time.Duration(up.Nano()))
}

// startOf returns the clock ticks from the boot to a process's start. A zombie has ended.
func startOf(pid string) (ticks string, alive bool) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	const state, start = 0, 19
	return statField(stat, start), err == nil && statField(stat, state) != "Z"
}

// isAlive takes a process of this pid space as PID-TICKS, which a reused pid does not match.
func isAlive(process string) bool {
	pid, start, _ := strings.Cut(process, "-")
	ticks, alive := startOf(pid)
	return alive && ticks == start
}

// existedAt reports whether a pid is that of a living process that had started by some time.
func existedAt(pid string, when time.Time) bool {
	const tick, slack = 10 * time.Millisecond, time.Second
	ticks, alive := startOf(pid)
	n, _ := strconv.ParseInt(ticks, 10, 64)
	return alive && bootTime().Add(time.Duration(n)*tick).Before(when.Add(slack))
}
