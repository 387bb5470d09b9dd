package launch

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// firstRealTime is glibc's SIGRTMIN. Go cannot catch it, and would die of it.
const firstRealTime = syscall.Signal(34)

// forwarded leaves out the signals that report a fault, those that stop omptel, and Go's own.
var forwarded = func() []syscall.Signal {
	signals := []syscall.Signal{
		unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM,
		unix.SIGCONT, unix.SIGXCPU, unix.SIGXFSZ, unix.SIGVTALRM, unix.SIGWINCH, unix.SIGIO, unix.SIGPWR,
	}
	for s := firstRealTime + 1; s <= lastSignal; s++ {
		signals = append(signals, s)
	}
	return signals
}()

// forwarder passes on the signals that reach omptel and not the program. The two stay
// in one process group, so the terminal and a SIGKILL of the group treat them alike.
type forwarder struct {
	signals chan os.Signal
	witness witness
}

// newForwarder is called just before the program starts.
func newForwarder() *forwarder {
	f := &forwarder{signals: make(chan os.Signal, 256)}
	for _, s := range forwarded {
		if !signal.Ignored(s) { // as under nohup; catching it now would reset it in the program
			signal.Notify(f.signals, s)
		}
	}
	f.witness.start()
	f.witness.take() // the program has missed these
	return f
}

func (f *forwarder) close() {
	f.witness.stop()
	ignoreInherited()
	signal.Stop(f.signals)
}

// serve returns the outcome of waiting for the program, when that comes.
func (f *forwarder) serve(program *os.Process, ended <-chan error) error {
	// A batch system signals the processes one by one, and timeout signals omptel and then the group.
	const grace = 20 * time.Millisecond
	defer setAction(firstRealTime, setAction(firstRealTime, actionIgnore))
	for _, s := range forwarded {
		signal.Notify(f.signals, s) // the program may handle one that it inherited as ignored
	}
	var received []syscall.Signal
	var toGroup SignalSet // in the last look at the witness
	var look <-chan time.Time
	for {
		select {
		case err := <-ended:
			return err
		case s := <-f.signals:
			received = append(received, s.(syscall.Signal))
			if look == nil {
				look = time.After(grace)
			}
		case <-look:
			for len(f.signals) > 0 {
				received = append(received, (<-f.signals).(syscall.Signal))
			}
			seen, known := f.witness.take()
			if !known && inForeground() { // a guess: they came from the terminal's keys
				toGroup = setOf(unix.SIGINT) | setOf(unix.SIGQUIT)
			}
			group, _ := unix.Getpgid(program.Pid)
			for _, s := range received {
				if !(seen | toGroup).has(s) || group != unix.Getpgrp() {
					_ = program.Signal(s)
				}
			}
			received = nil
			toGroup = seen
			look = nil
			if seen != 0 { // omptel's own copy of what the witness saw may still be on its way
				look = time.After(grace)
			}
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
