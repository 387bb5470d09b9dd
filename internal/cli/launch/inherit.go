package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SignalSet has signal n in bit n-1, as the kernel's sets do.
type SignalSet uint64

func setOf(s syscall.Signal) SignalSet { return 1 << (s - 1) }

func (set SignalSet) has(s syscall.Signal) bool { return set&setOf(s) != 0 }

const lastSignal = 64

// ignored and blocked are what omptel was started with, and the program must be too.
var ignored, blocked SignalSet

// Inherit takes the signals that were ignored, and those that were blocked, when this process started.
func Inherit(ignoredAtStart, blockedAtStart SignalSet) {
	ignored, blocked = ignoredAtStart, blockedAtStart
	// Go neither notes nor changes SIGCONT's action, until the forwarder catches it.
	if setAction(unix.SIGCONT, actionDefault)[0] == actionIgnore[0] {
		ignored |= setOf(unix.SIGCONT)
	}
	ignoreInherited()
}

func ignoreInherited() {
	for _, s := range forwarded {
		if ignored.has(s) {
			signal.Ignore(s)
		}
	}
}

// restorerName is the argv[0] of a copy of omptel that only restores the signals and becomes the program.
const restorerName = "omptel-restore-signals"

// restoreSignals makes a command start with the inherited signals. Go runs nothing of
// ours between fork and exec, and omptel itself cannot do without SIGCHLD or SIGURG.
func restoreSignals(cmd *exec.Cmd) {
	if ignored|blocked == 0 {
		return
	}
	// A program that cannot be started is left for Start to report.
	if _, err := exec.LookPath(cmd.Path); err == nil || errors.Is(err, exec.ErrDot) {
		signals := fmt.Sprintf("%d %d", ignored, blocked)
		cmd.Args = append([]string{restorerName, signals, cmd.Path}, cmd.Args...)
		cmd.Path = "/proc/self/exe"
	}
}

// BecomeProgram does not return if Run started this process to restore a program's signals.
func BecomeProgram(args []string) {
	if len(args) < 4 || args[0] != restorerName {
		return
	}
	_, _ = fmt.Sscan(args[1], &ignored, &blocked)
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0) // Run set it for the first thread only
	setMask(blocked)
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		if ignored.has(s) {
			setAction(s, actionIgnore)
		}
	}
	exit, err := notStarted(args[3], syscall.Exec(args[2], args[3:], os.Environ()))
	_, _ = fmt.Fprintln(os.Stderr, "omptel:", err)
	os.Exit(exit.Status)
}

// action is the kernel's struct sigaction.
type action [4]uint64

var actionDefault, actionIgnore = action{0}, action{1}

// setAction changes what a signal does, without Go's knowledge.
func setAction(s syscall.Signal, to action) (old action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(s), uintptr(unsafe.Pointer(&to)), uintptr(unsafe.Pointer(&old)), lastSignal/8, 0, 0)
	return old
}

// setMask sets the blocked signals of the calling thread, which must be locked.
func setMask(to SignalSet) (old SignalSet) {
	var before unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{uint64(to)}}, &before)
	return SignalSet(before.Val[0])
}
