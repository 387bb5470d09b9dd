package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"omptel/internal/cli/launch"
	"omptel/internal/fix"
	"omptel/internal/output/report"
	"omptel/internal/profile"
)

func (a *app) fixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix --build COMMAND [flags] -- PROGRAM [ARGS...]",
		Short: "Print a patch that moves fewer bytes, once it has been built, run and checked",
		Long: `Build a copy of the sources, observe a run of PROGRAM, and edit the mappings so that data stays on the
device. The patch is printed only if it builds, has no mapping mistakes, gives the host the same values
and moves fewer bytes. Your files are not changed.

COMMAND must build for the host plugin, with -g. Give PROGRAM a small input; it may be a script that
runs several. The status is 0 with a patch or with nothing to gain, 1 if no edit passed the check, and
2 if omptel could not do its work.`,
		Example: `  omptel fix --build make -- ./app small.in > offload.patch
  git apply offload.patch`,
		Args: oneOrMore,
	}
	cmd.Flags().SetInterspersed(false)
	var o fix.Options
	var s selection
	cmd.Flags().StringVar(&o.Build, "build", "", "the shell `COMMAND` that builds the program")
	cmd.Flags().StringVar(&o.Root, "root", ".", "the `DIR` that holds the sources and the input, and is copied")
	cmd.Flags().StringArrayVar(&s.ignored, "ignore", nil,
		"pass over the mistakes that match this `PATTERN`, as report does; may be repeated")
	output := outputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		if o.Build == "" {
			return errors.New("fix needs --build COMMAND, such as --build make")
		}
		if fix.IsSource(*output) {
			return fmt.Errorf("-o %s: that is a source's name; choose another for the patch, such as offload.patch", *output)
		} else if err := unix.Access(filepath.Dir(*output), unix.W_OK); err != nil && *output != "" && *output != "-" {
			return fmt.Errorf("cannot write %s: %w", *output, err)
		}
		o.Command = command
		return a.fix(cmd.Context(), o, &s, *output)
	}
	return cmd
}

func (a *app) fix(ctx context.Context, o fix.Options, s *selection, output string) (err error) {
	if _, _, err := launch.Observer(); err != nil {
		return err
	}
	o.Omptel, err = os.Executable()
	if err != nil {
		return err
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		o.Stdin = os.Stdin
	} else if err == nil {
		o.LacksStdin = info.Mode()&os.ModeNamedPipe != 0
	}
	o.Progress = func(step string) { a.say("%s", step) }
	o.Read = func(ctx context.Context, trace string, watch fix.Watch) (*profile.Profile, error) {
		inputs, _, err := silentApp().inputs(s, trace)
		if err != nil {
			return nil, err
		}
		data, err := silentApp().buildReport(ctx, inputs, needs{watch: watch})
		return data.Profile, err
	}
	ctx, stop := a.untilInterrupted(ctx)
	result, err := fix.Fix(ctx, o)
	stop()
	if err != nil {
		return err
	}
	if result.HasFailed {
		a.exit.Status = statusFailed
	}
	if err := report.WriteFix(a.stderr, result, styleOf(a.stderr, "")); err != nil {
		return err
	}
	return a.write(output, func(w io.Writer) error {
		_, err := w.Write(result.Patch)
		return err
	})
}

// untilInterrupted returns a context that a signal ends. After stop, omptel then ends by that signal.
func (a *app) untilInterrupted(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		defer close(done)
		select {
		case s := <-signals:
			a.exit = launch.Exit{Status: 128 + int(s.(syscall.Signal)), Signal: s.(syscall.Signal)}
			cancel(errors.New("interrupted"))
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
		<-done
	}
}
