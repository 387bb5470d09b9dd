// Package cli is the omptel command: a function of its arguments and two
// writers. It wires the stages together and may import any of them but tool.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"omptel/internal/launch"
	"omptel/internal/text"
	"omptel/internal/version"
)

// The exit statuses.
const (
	statusFailed = 1 // a regression, or a failed check
	statusError  = 2 // the job could not be done
)

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	exit           launch.Exit
}

// Main runs the command, and says how the process should end.
func Main(args []string, stdout, stderr io.Writer) launch.Exit {
	a := &app{stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:     "omptel",
		Short:   "Trace OpenMP target offloading",
		Version: version.Version,
		Example: `  omptel run -- ./heat                 trace a program and print its report
  omptel export omptel-traces          send the trace to Jaeger`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("omptel {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	root.AddCommand(a.runCommand(), a.reportCommand(), a.exportCommand(), a.baselineCommand(), a.diffCommand(), a.doctorCommand(), a.dumpCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		for line := range strings.Lines(strings.TrimSpace(err.Error())) {
			if line = strings.TrimSpace(line); line != "" {
				a.say("%s", line)
			}
		}
		if a.exit.Status == 0 {
			a.exit.Status = statusError
		}
	}
	return a.exit
}

func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, "omptel: "+text.Line(fmt.Sprintf(format, args...)))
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

// formatFlag adds --format, whose default is the first choice.
func formatFlag(cmd *cobra.Command, choices ...string) *choice {
	c := &choice{choices[0], choices}
	cmd.Flags().VarP(c, "format", "f", "one of "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return c
}

type choice struct {
	value   string
	choices []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "FORMAT" }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.choices, c.value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	return nil
}

func outputFlag(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("output", "o", "", "write to `FILE` and not to stdout")
}

// write gives produce a writer to a file or to stdout. A file is replaced only
// once the new one is whole.
func (a *app) write(path string, produce func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10)
		if err := produce(out); err != nil {
			return err
		}
		return out.Flush()
	}
	if path == "" || path == "-" {
		return buffered(a.stdout)
	}
	if strings.HasSuffix(path, ".omptel") {
		return fmt.Errorf("%s: that is a journal's name; choose another for the output", path)
	}
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		temporary = path // a device, a pipe or a link
	}
	file, err := os.Create(temporary)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Clean(path), errors.Unwrap(err))
	}
	err = errors.Join(buffered(file), file.Close())
	switch {
	case temporary == path:
		return err
	case err != nil:
		return errors.Join(err, os.Remove(temporary))
	}
	return os.Rename(temporary, path)
}

// terminalWidth is 0 if w is no terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// styleOf is the style for w, or for a file if path names one.
func styleOf(w io.Writer, path string) text.Style {
	if width := terminalWidth(w); width > 0 && path == "" {
		return text.Style{Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return text.Style{Width: width}
	}
	return text.Style{Width: 160}
}
