package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/doctor"
	"omptel/internal/cli/runs"
	"omptel/internal/output/report"
	"omptel/internal/text"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [-- PROGRAM [ARGS...]]",
		Short: "Find out why a trace is empty",
		Long: "Check the environment, the endpoint, and how PROGRAM was built. If those are fine,\n" +
			"run PROGRAM once, with its output discarded. The status is 1 if there is a problem.",
	}
	cmd.Flags().SetInterspersed(false)
	timeout := cmd.Flags().Duration("timeout", 10*time.Second, "stop PROGRAM after this `TIME`")
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		checks := doctor.Environment(cmd.Context())
		if len(command) > 0 {
			checks = append(checks, doctor.Program(command)...)
		}
		if len(command) > 0 && !checks.Failed() {
			r, stopped, err := trial(cmd.Context(), command, *timeout)
			if err != nil {
				return err
			}
			checks = append(checks, doctor.Trial(r, stopped)...)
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

// trial traces a command into a folder that it then removes.
func trial(ctx context.Context, command []string, timeout time.Duration) (r *report.Report, stopped bool, err error) {
	quiet, t := &app{stdout: io.Discard, stderr: io.Discard}, tracing{command: command}
	if t.folder, err = os.MkdirTemp("", "omptel-doctor-"); err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(t.folder) }()
	cleanUp, err := quiet.prepare(&t)
	if err != nil {
		return nil, false, err
	}
	defer cleanUp()

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, command[0], command[1:]...)
	cmd.Env = append(append(os.Environ(), t.variables...), "OMPTEL_MODE=record", "OMPTEL_START_PAUSED=0")
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 3*time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, false, err
	}
	stopped = limited.Err() != nil
	inputs, _, err := quiet.inputs(&selection{Choice: runs.Choice{All: true}}, t.folder)
	if err != nil {
		return nil, stopped, nil // no journal
	}
	view, err := quiet.buildReport(ctx, inputs, false)
	return view.Report, stopped, err
}
