// Package launch starts a program with the tool loaded, and stands in for it
// until it ends. It imports no other package of omptel's.
package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"unsafe"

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

var forwarded = []os.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGXCPU,
}

// Run runs a command with more variables, and passes signals on to it. If the
// command cannot be started, the status is that of a shell: 126 or 127.
func Run(command, variables []string, stdin io.Reader, stdout, stderr io.Writer) (Exit, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the user's PATH says so
	}
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), variables...), stdin, stdout, stderr

	signals := make(chan os.Signal, len(forwarded))
	for _, s := range forwarded {
		if !signal.Ignored(s) { // as under nohup, which the program should inherit
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		status := 126
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			status = 127
		}
		if inner := errors.Unwrap(err); inner != nil {
			err = inner
		}
		return Exit{Status: status}, fmt.Errorf("cannot run %s: %w", command[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			// A key on the terminal has signalled the program already.
			if s != unix.SIGINT && s != unix.SIGQUIT || !inForeground() {
				_ = cmd.Process.Signal(s)
			}
		case err := <-ended:
			if cmd.ProcessState == nil {
				return Exit{Status: 126}, err
			}
			exit := Exit{Status: cmd.ProcessState.ExitCode(), PID: cmd.Process.Pid}
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				exit.Signal, exit.Status = status.Signal(), 128+int(status.Signal())
			}
			return exit, nil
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

// Die ends this process by a signal, without a core file or Go's report of a crash.
func Die(s syscall.Signal) {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	var defaultAction [4]uint64 // the kernel's struct sigaction
	const maskSize = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&defaultAction)), 0, maskSize, 0, 0)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), s)
}
