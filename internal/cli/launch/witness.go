package launch

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// witness tells a signal that was sent to the whole process group from one for
// omptel alone, which the kernel does not. It is an idle process in the group with
// all signals blocked, so /proc shows what it was sent. It is cat and not a copy of
// omptel, so that pkill omptel misses it. It ends with omptel, by the end of its input.
type witness struct {
	cmd *exec.Cmd // nil if there is none
}

func (w *witness) start() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer setMask(setMask(^SignalSet(0)))
	for _, path := range []string{"/bin/cat", "cat"} {
		w.cmd = exec.Command(path)
		if _, err := w.cmd.StdinPipe(); err == nil && w.cmd.Start() == nil {
			return
		}
	}
	w.cmd = nil
}

func (w *witness) stop() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
	}
}

func (w *witness) pending() (set SignalSet, known bool) {
	if w.cmd == nil {
		return 0, false
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "\nShdPnd:")
	_, err := fmt.Sscanf(rest, "%x", &set)
	return set, err == nil
}

// take returns the signals that have come since it was last called.
func (w *witness) take() (set SignalSet, known bool) {
	set, known = w.pending()
	if set != 0 {
		old := *w // they cannot be cleared from outside, so another takes over
		w.start()
		meanwhile, _ := old.pending()
		set |= meanwhile
		old.stop()
	}
	return set, known
}
