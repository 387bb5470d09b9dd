package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/doctor"
	"omptel/internal/text"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [-- PROGRAM [ARGS...]]",
		Short: "Find out why a trace is empty",
		Long: `Find out why a trace is empty, and print a fix for each problem. The exit status is 1 if there is one.

doctor checks the environment variables, any collector that they name, and how PROGRAM was built.
If those are fine, it runs PROGRAM with tracing on and its output hidden, to see whether a kernel runs.
Any spans of that trial go to the collector as the service ` + doctor.TrialService + `.
Without PROGRAM, it gives the flags with which flang builds one that needs no GPU.

PROGRAM may be run more than once. If it fails, doctor tries it without tracing, and then as
omptel run --record would. If it finds no GPU because the driver lacks the file name that LLVM opens,
doctor tries it with a temporary link of that name.`,
		Example: `  omptel doctor -- ./app input.dat
  omptel doctor`,
	}
	cmd.Flags().SetInterspersed(false)
	timeout := cmd.Flags().Duration("timeout", 10*time.Second, "stop PROGRAM after this `TIME`")
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		checks, err := examine(cmd.Context(), command, *timeout)
		if err != nil {
			return err
		}
		a.printChecks(checks)
		if checks.Failed() {
			a.exit.Status = statusFailed
		}
		return nil
	}
	return cmd
}

// examine makes doctor's checks. It runs the command, if there is one, only when all before that is fine.
func examine(ctx context.Context, command []string, timeout time.Duration) (doctor.Checks, error) {
	checks := doctor.Environment(ctx)
	if len(command) == 0 {
		return slices.Concat(checks, doctor.Node(), doctor.Observer(), doctor.Flang()), nil
	}
	built, runtime := doctor.Program(command)
	checks = append(checks, built...)
	if checks.Failed() {
		return checks, nil
	}
	found, err := trial{ctx, command, timeout}.judge(runtime)
	return append(checks, found...), err
}

func (a *app) printChecks(checks doctor.Checks) {
	style := styleOf(a.stdout, "")
	colours := map[doctor.Level]string{doctor.OK: text.Green, doctor.Warning: text.Yellow, doctor.Problem: text.Red}
	for _, check := range checks {
		level := style.Paint(colours[check.Level], fmt.Sprintf("%-8s", check.Level))
		_, _ = fmt.Fprintf(a.stdout, "%s %s\n", level, text.Line(check.Finding))
		if check.Fix != "" {
			_, _ = fmt.Fprintf(a.stdout, "%-8s fix: %s\n", "", text.Line(check.Fix))
		}
	}
}
