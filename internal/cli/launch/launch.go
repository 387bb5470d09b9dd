// Package launch starts a program with the tool loaded, and stands in for it
// until it ends. It imports no other package of omptel's.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Library finds one of omptel's libraries beside the command, or in the lib beside its bin.
func Library(name string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(self)
	usual := filepath.Join(dir, "..", "lib", name)
	for _, path := range []string{usual, filepath.Join(dir, name)} {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is missing: omptel needs its bin and lib folders side by side", usual)
}

// Exit is how a program ended.
type Exit struct {
	Status int // as a shell gives it: 128 and up for a signal
	Signal syscall.Signal
	PID    int
}

// Run runs a command with more variables, and passes signals on to it. If the
// command cannot be started, the status is that of a shell: 126 or 127.
func Run(command, variables []string, stdin io.Reader, stdout, stderr io.Writer) (Exit, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH says so
	}
	cmd.Env = append(os.Environ(), variables...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	restoreSignals(cmd)

	// SIGKILL cannot be passed on, so the kernel sends it when this thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	signals := newForwarder()
	defer signals.close()
	if err := cmd.Start(); err != nil {
		return notStarted(command[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	err := signals.serve(cmd.Process, ended)
	if cmd.ProcessState == nil {
		return Exit{Status: 126}, err
	}
	exit := Exit{Status: cmd.ProcessState.ExitCode(), PID: cmd.Process.Pid}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit.Signal = status.Signal()
		exit.Status = 128 + int(status.Signal())
	}
	return exit, nil
}

func notStarted(program string, err error) (Exit, error) {
	status := 126
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		status = 127
	}
	return Exit{Status: status}, fmt.Errorf("cannot run %s: %w", program, cmp.Or(errors.Unwrap(err), err))
}

// Die ends this process by a signal, without a core file or Go's report of a crash.
func Die(s syscall.Signal) {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	runtime.LockOSThread()
	setAction(s, actionDefault)
	setMask(^setOf(s))
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), s)
}
