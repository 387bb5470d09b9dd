package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/doctor"
	"omptel/internal/text"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [-- PROGRAM [ARGS...]]",
		Short: "Find out why a trace is empty",
		Long: "Check the environment, the endpoint, and how PROGRAM was built. If those are fine,\n" +
			"run PROGRAM under the tool, with its output discarded; if an endpoint is set, its spans go\n" +
			"there as the service " + doctor.TrialService + ". If it fails, it is run again without the tool,\n" +
			"and in record mode. If it finds no device, and a GPU's driver lacks the name that LLVM opens,\n" +
			"it is run again with a link. The status is 1 if there is a problem.",
	}
	cmd.Flags().SetInterspersed(false)
	timeout := cmd.Flags().Duration("timeout", 10*time.Second, "stop PROGRAM after this `TIME`")
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		checks := doctor.Environment(cmd.Context())
		if len(command) == 0 {
			checks = append(checks, doctor.Node()...)
		} else {
			built, runtime := doctor.Program(command)
			if checks = append(checks, built...); !checks.Failed() {
				found, err := trial{cmd.Context(), command, *timeout}.judge(runtime)
				if err != nil {
					return err
				}
				checks = append(checks, found...)
			}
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
