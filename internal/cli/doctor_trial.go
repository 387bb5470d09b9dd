package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"omptel/internal/cli/doctor"
	"omptel/internal/cli/launch"
	"omptel/internal/cli/runs"
	"omptel/internal/profile"
)

// trial is a command that doctor runs under the tool, in the mode that the user's variables choose.
type trial struct {
	ctx     context.Context
	command []string
	timeout time.Duration
}

// judge runs the trial, and again with other variables where that can show the cause of a problem.
func (t trial) judge(runtime doctor.Runtime) (doctor.Checks, error) {
	traced, ending, err := t.trace()
	if err != nil {
		return nil, err
	}
	checks := doctor.TrialExport()
	drivers, proven := doctor.Drivers(traced, func(folder string) *profile.Profile {
		linked, _, _ := t.trace(launch.Prepend(nil, "LD_LIBRARY_PATH", folder)...)
		return linked
	})
	if proven {
		return append(checks, drivers...), nil // with mandatory offload, that is also why it failed
	}
	if ending.Failure != "" {
		cause, byTool := doctor.FailedTrial(ending, func(variable string) doctor.Ending {
			_, again, err := t.trace(variable)
			if err != nil {
				again.Failure = cmp.Or(again.Failure, fmt.Sprintf("cannot be traced (%v)", err))
			}
			return again
		})
		checks = append(checks, cause...)
		if byTool {
			return checks, nil // the trace of a run that was cut short would mislead
		}
	}
	return slices.Concat(checks, doctor.Trial(traced, ending.Stopped, runtime), drivers), nil
}

// apartFromRealRuns keeps a trial from passing for a real run, and from joining a real trace.
var apartFromRealRuns = []string{
	"OMPTEL_START_PAUSED=0",
	"OTEL_SERVICE_NAME=" + doctor.TrialService,
	"TRACEPARENT=",
	"OMPTEL_RUN_ID=",
	"OTEL_METRICS_EXPORTER=none",
}

// trace runs the command once, into a folder that it then removes. The profile is nil if there is no journal.
func (t trial) trace(variables ...string) (p *profile.Profile, ending doctor.Ending, err error) {
	tool := tracing{command: t.command}
	tool.folder, err = os.MkdirTemp("", "omptel-doctor-")
	if err != nil {
		return nil, ending, err
	}
	defer func() { _ = os.RemoveAll(tool.folder) }()
	if _, err := tool.loadTool(); err != nil {
		return nil, ending, err
	}
	ending = t.run(slices.Concat(tool.variables, apartFromRealRuns, variables))

	silent := silentApp()
	var view reportData
	if inputs, _, err := silent.inputs(&selection{Choice: runs.Choice{All: true}}, tool.folder); err == nil {
		view, err = silent.buildReport(t.ctx, inputs, needs{})
		if err != nil && ending.Failure == "" {
			return nil, ending, err
		}
	}
	return view.Profile, ending, nil
}

func (t trial) run(variables []string) doctor.Ending {
	limited, cancel := context.WithTimeout(t.ctx, t.timeout)
	defer cancel()
	var stderr tail
	var stopped atomic.Bool
	cmd := exec.CommandContext(limited, t.command[0], t.command[1:]...)
	cmd.Env = slices.Concat(os.Environ(), variables)
	cmd.Stderr = &stderr
	cmd.WaitDelay = 3 * time.Second
	cmd.Cancel = func() error {
		stopped.Store(true)
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	err := cmd.Run()
	ending := doctor.Ending{Stopped: stopped.Load(), LastWords: stderr.lastLine()}
	switch state := cmd.ProcessState; {
	case state == nil:
		ending.Failure = fmt.Sprintf("cannot be started (%v)", err)
	case ending.Stopped, state.Success():
	case state.Exited():
		ending.Failure = fmt.Sprintf("exits with status %d", state.ExitCode())
	default:
		signal := state.Sys().(syscall.WaitStatus).Signal()
		ending.Failure = "dies by " + cmp.Or(unix.SignalName(signal), signal.String())
	}
	return ending
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const most = 4096
	*t = append((*t)[max(0, len(*t)-most):], p...)
	return len(p), nil
}

// lastLine leaves out the library's own lines.
func (t *tail) lastLine() (last string) {
	for line := range strings.Lines(string(*t)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "omptel: ") {
			last = line
		}
	}
	return last
}
