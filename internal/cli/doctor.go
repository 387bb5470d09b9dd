package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"omptel/internal/cli/doctor"
	"omptel/internal/cli/runs"
	"omptel/internal/text"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [-- PROGRAM [ARGS...]]",
		Short: "Find out why a trace is empty",
		Long: "Check the environment, the endpoint, and how PROGRAM was built. If those are fine,\n" +
			"run PROGRAM under the tool, with its output discarded; if an endpoint is set, its spans go\n" +
			"there as the service " + doctor.TrialService + ". If it fails, it is run again without the tool,\n" +
			"and in record mode. The status is 1 if there is a problem.",
	}
	cmd.Flags().SetInterspersed(false)
	timeout := cmd.Flags().Duration("timeout", 10*time.Second, "stop PROGRAM after this `TIME`")
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		checks := doctor.Environment(cmd.Context())
		if len(command) > 0 {
			checks = append(checks, doctor.Program(command)...)
		}
		if len(command) > 0 && !checks.Failed() {
			found, err := trial(cmd.Context(), command, *timeout)
			if err != nil {
				return err
			}
			checks = append(checks, found...)
		}
		style := styleOf(a.stdout, "")
		colours := map[doctor.Level]string{doctor.OK: text.Green, doctor.Warning: text.Yellow, doctor.Problem: text.Red}
		for _, check := range checks {
			_, _ = fmt.Fprintf(a.stdout, "%s %s\n", style.Paint(colours[check.Level], fmt.Sprintf("%-8s", check.Level)), text.Line(check.Finding))
			if check.Fix != "" {
				_, _ = fmt.Fprintf(a.stdout, "%-8s fix: %s\n", "", text.Line(check.Fix))
			}
		}
		if checks.Failed() {
			a.exit.Status = statusFailed
		}
		return nil
	}
	return cmd
}

// trial traces a command, in the mode that the user's variables choose, into a folder that it then removes.
func trial(ctx context.Context, command []string, timeout time.Duration) (checks doctor.Checks, err error) {
	quiet, t := &app{stdout: io.Discard, stderr: io.Discard}, tracing{command: command}
	if t.folder, err = os.MkdirTemp("", "omptel-doctor-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(t.folder) }()
	if _, err := t.loadTool(); err != nil {
		return nil, err
	}
	// The trial must not pass for a real run, nor join a real trace.
	t.variables = append(t.variables, "OMPTEL_START_PAUSED=0", "OTEL_SERVICE_NAME="+doctor.TrialService, "TRACEPARENT=", "OMPTEL_RUN_ID=")
	ending := attempt(ctx, t, timeout)

	var view reportView // without a report if there is no journal
	if inputs, _, err := quiet.inputs(&selection{Choice: runs.Choice{All: true}}, t.folder); err == nil {
		if view, err = quiet.buildReport(ctx, inputs, false); err != nil && ending.Failure == "" {
			return nil, err
		}
	}
	checks = doctor.Export()
	if ending.Failure != "" {
		harm, byTool := doctor.Harm(ending, func(variable string) doctor.Ending { return attempt(ctx, t, timeout, variable) })
		if checks = append(checks, harm...); byTool {
			return checks, nil // the trace of a run that was cut short would mislead
		}
	}
	return append(checks, doctor.Trial(view.Report, ending.Stopped)...), nil
}

// attempt runs the command of a trial once.
func attempt(ctx context.Context, t tracing, timeout time.Duration, variables ...string) doctor.Ending {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr tail
	cmd := exec.CommandContext(limited, t.command[0], t.command[1:]...)
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), t.variables, variables), &stderr
	var stopped atomic.Bool
	cmd.WaitDelay = 3 * time.Second
	cmd.Cancel = func() error { stopped.Store(true); return cmd.Process.Signal(syscall.SIGTERM) }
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
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "omptel: ") {
			last = line
		}
	}
	return last
}
