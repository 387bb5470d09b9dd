package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omptel/internal/gate/baseline"
	"omptel/internal/gate/compare"
	"omptel/internal/journal"
	"omptel/internal/text"
)

// isTrace tells a folder or a journal from a baseline file.
func isTrace(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err != nil || info.IsDir()
	}
	file, err := journal.Open(path)
	if err == nil {
		_ = file.Close()
	}
	isOtherFile := errors.Is(err, journal.ErrForeign) || errors.Is(err, journal.ErrEmpty)
	return !isOtherFile || strings.HasSuffix(path, journal.Extension)
}

// loadSide reads one of diff's two arguments, which is a trace or a baseline file.
func (a *app) loadSide(ctx context.Context, g gateOptions, path string) (*baseline.Baseline, []compare.Run, error) {
	if isTrace(path) {
		return a.buildBaseline(ctx, g, true, path)
	}
	b, err := baseline.Load(path)
	return b, judgedFile(path), err
}

// rules are the flags that say what diff tolerates.
type rules struct {
	tolerances, budgets, ignore []string
	timing                      bool
}

func (r *rules) flags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&r.tolerances, "tolerance", nil,
		"allow growth by `[METRIC=]AMOUNT`, such as 5% or h2d_bytes=4KiB")
	cmd.Flags().StringArrayVar(&r.budgets, "budget", nil,
		"fail above a fixed limit, `METRIC=AMOUNT[@PATTERN]`, such as peak_bytes=2GiB")
	cmd.Flags().StringArrayVar(&r.ignore, "ignore", nil,
		"leave out the source lines that match this `PATTERN`: FILE, FILE:LINE,\n"+
			"FILE:FUNCTION or FUNCTION, with wildcards")
	cmd.Flags().BoolVar(&r.timing, "timing", false, "compare times too; each side needs run --repeat 4 or more")
}

// apply lets the flags add to a config, and override its tolerances.
func (r *rules) apply(c *compare.Config) error {
	for _, flag := range r.tolerances {
		metric, value, ok := strings.Cut(flag, "=")
		if !ok {
			metric, value = "", flag
		}
		if err := c.SetTolerance(metric, value); err != nil {
			return fmt.Errorf("--tolerance %s: %w", flag, err)
		}
	}
	for _, flag := range r.budgets {
		limit, site, _ := strings.Cut(flag, "@")
		metric, value, _ := strings.Cut(limit, "=")
		if err := c.AddBudget(site, metric, value); err != nil {
			return fmt.Errorf("--budget %s: %w", flag, err)
		}
	}
	c.Ignore = append(c.Ignore, r.ignore...)
	c.Timing = c.Timing || r.timing
	return nil
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BASE NEW",
		Short: "Compare a run with a baseline, and fail if offloading got worse",
		Long: `Compare the kernels, copies, allocations and bytes of two runs, pragma by pragma. BASE and NEW are each
a file from omptel baseline, a folder that omptel run wrote, or one process's journal (*.omptel).

The exit status is 0 if nothing got worse, and 1 if something did. It is 2 if the two cannot be
compared, as when the program failed or its trace is missing or incomplete.`,
		Example: `  omptel diff offload.json omptel-traces
  omptel diff offload.json omptel-traces --tolerance bytes=1% --budget copies=500@solver.c`,
		Args: between(2, 2),
	}
	var g gateOptions
	var r rules
	g.flags(cmd)
	r.flags(cmd)
	format := formatFlag(cmd, verdictFormats)
	output := outputFlag(cmd)
	baseRun := cmd.Flags().String("base-run", "",
		"if BASE holds several runs, use the one with this `ID`; --run is for NEW")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		config, err := g.loadConfig()
		if err != nil {
			return err
		}
		if err := r.apply(config); err != nil {
			return err
		}
		result, err := a.diff(cmd.Context(), g, config, *baseRun, paths[0], paths[1])
		if err != nil {
			return err
		}
		style := styleOf(a.stdout, *output)
		if err := a.write(*output, func(w io.Writer) error { return format.chosen(w, result, style) }); err != nil {
			return err
		}
		if len(result.Regressions) > 0 {
			a.exit.Status = statusFailed
		}
		return nil
	}
	return cmd
}

// diff judges what is at nextPath against what is at basePath. baseRun chooses among the runs of the latter.
func (a *app) diff(
	ctx context.Context, g gateOptions, config *compare.Config, baseRun, basePath, nextPath string,
) (*compare.Result, error) {
	forBase := g
	forBase.ID = baseRun
	base, _, err := a.loadSide(ctx, forBase, basePath)
	if err != nil {
		return nil, err
	}
	if len(g.wrappers) == 0 {
		g.wrappers = base.Wrappers
	}
	next, judged, err := a.loadSide(ctx, g, nextPath)
	if err != nil {
		return nil, err
	}
	if base.Paused != next.Paused {
		return nil, errors.New("tracing was paused in only one of the two runs, so their counts cannot be compared")
	}
	if err := a.checkExitStatuses(&g, base, next, judged); err != nil {
		return nil, err
	}
	if err := compare.CheckLines(base, next, config); err != nil {
		return nil, err
	}
	result := compare.Compare(base, next, config)
	result.Judged = judged
	failed := slices.ContainsFunc(judged, func(run compare.Run) bool { return run.Failure != "" })
	if (result.Changed() || result.Outdated) && !base.Observed && !result.OverBudget() && !failed {
		result.Update = g.updateCommand(basePath, nextPath, next.Observed, len(base.Times) > 0)
	}
	return result, nil
}

// updateCommand is the shell command that replaces the baseline file base by next.
func (g gateOptions) updateCommand(base, next string, isTrace, timings bool) string {
	if !isTrace {
		return "cp " + text.ShellWord(next) + " " + text.ShellWord(base)
	}
	command := "omptel baseline " + text.ShellWord(next) + " -o " + text.ShellWord(base)
	for _, flag := range []struct {
		given bool
		words string
	}{
		{g.ID != "", "--run " + text.ShellWord(g.ID)},
		{g.All, "--all"},
		{g.root != "", "--root " + text.ShellWord(g.root)},
		{timings, "--timings"},
		{g.configFile != "", "--config " + text.ShellWord(g.configFile)},
	} {
		if flag.given {
			command += " " + flag.words
		}
	}
	for _, pattern := range g.wrappers {
		command += " --wrapper " + text.ShellWord(pattern)
	}
	return command
}
