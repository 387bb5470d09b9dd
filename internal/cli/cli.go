// Package cli is the omptel command: a function of its arguments and two
// writers. It wires the stages together and may import any of them but tool.
package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"omptel/internal/cli/launch"
	"omptel/internal/text"
	"omptel/internal/version"
)

// The exit statuses.
const (
	statusFailed = 1 // a regression, or a failed check
	statusError  = 2 // the job could not be done
)

// pathHelp ends the help of the commands that read traces.
const pathHelp = "PATH is a folder that omptel run wrote, such as omptel-traces, or one process's journal (*.omptel)."

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	exit           launch.Exit
}

// silentApp is for reading a trace whose warnings the user is not to see.
func silentApp() *app { return &app{stdout: io.Discard, stderr: io.Discard} }

// Main runs the command, and says how the process should end.
func Main(args []string, stdout, stderr io.Writer) launch.Exit {
	a := &app{stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:   "omptel",
		Short: "Trace OpenMP target offloading",
		Long: `omptel traces OpenMP target offloading. It shows each region, copy and kernel at its source line,
says which mapping to fix, and fails CI when a commit moves more data.

Start with omptel run. It leaves a trace in the folder omptel-traces, which the other commands read.
The trace is one file for each process, called its journal.`,
		Version: version.Version,
		Example: `  omptel run -- ./app                                trace a program, and print what to fix
  omptel report omptel-traces -f html -o app.html    make a page with a timeline
  omptel export omptel-traces                        send the trace to Jaeger on this machine
  omptel doctor -- ./app                             find out why a trace is empty`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("omptel {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.runCommand(),
		a.reportCommand(),
		a.fixCommand(),
		a.compareCommand(),
		a.exportCommand(),
		a.baselineCommand(),
		a.diffCommand(),
		a.cleanCommand(),
		a.doctorCommand(),
		a.dumpCommand(),
	)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		for line := range strings.Lines(strings.TrimSpace(err.Error())) {
			line = strings.TrimSpace(line)
			if line != "" {
				a.say("%s", line)
			}
		}
		if a.exit.Status == 0 {
			a.exit.Status = statusError
		}
	}
	return a.exit
}

// say prints a message of omptel's own, as one line on stderr.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, "omptel: "+text.Line(fmt.Sprintf(format, args...)))
}

func (a *app) sayAll(messages []string) {
	for _, message := range messages {
		a.say("%s", message)
	}
}

var oneOrMore = between(1, 1<<30)

// between checks the number of a command's arguments, which its usage line names.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
