package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"omptel/internal/gate/baseline"
	"omptel/internal/gate/compare"
	"omptel/internal/model"
	"omptel/internal/pipeline"
)

const defaultConfig = "omptel.yaml"

// gateOptions are the flags that baseline and diff share.
type gateOptions struct {
	selection
	allowFailed bool
	root        string
	configFile  string
}

func (g *gateOptions) flags(cmd *cobra.Command) {
	g.Strict = true
	g.runFlags(cmd)
	cmd.Flags().BoolVar(&g.allowFailed, "allow-failed", false,
		"accept a run even if its program, or one of its tests or ranks, failed")
	cmd.Flags().StringVar(&g.root, "root", "", "name source files relative to `DIR` (default: their Git checkout)")
	cmd.Flags().StringVar(&g.configFile, "config", "",
		"read tolerances, budgets, wrappers and other settings from `FILE`\n(default: "+defaultConfig+", if it exists)")
	g.wrapperFlag(cmd)
}

// loadConfig reads the config file, if there is one, and adds its wrappers to those of the flags.
func (g *gateOptions) loadConfig() (*compare.Config, error) {
	var c compare.Config
	file := g.configFile
	if _, err := os.Stat(defaultConfig); err == nil && file == "" {
		file = defaultConfig
	}
	if file != "" {
		if err := c.Load(file); err != nil {
			return nil, err
		}
	}
	g.wrappers = slices.Compact(slices.Sorted(slices.Values(append(g.wrappers, c.Wrappers...))))
	return &c, nil
}

// buildBaseline makes a baseline of traces, and refuses any that is not whole. It also describes their runs.
func (a *app) buildBaseline(
	ctx context.Context, g gateOptions, timings bool, paths ...string,
) (*baseline.Baseline, []compare.Run, error) {
	inputs, _, err := a.inputs(&g.selection, paths...)
	if err != nil {
		return nil, nil, err
	}
	if err := g.checkRuns(inputs); err != nil {
		return nil, nil, err
	}
	if wrappers := inputs[0].wrappers; wrappers != nil {
		wrappers.KeepApart = true
	}
	repetitions, results, err := a.readRepetitions(ctx, inputs, g.All)
	if err != nil {
		return nil, nil, err
	}
	judged, err := a.checkResults(&g, inputs, results, strings.Join(paths, ", "))
	if err != nil {
		return nil, nil, err
	}
	options := baseline.Options{Root: g.root, Timings: timings, Wrappers: g.wrappers}
	return baseline.Build(repetitions, options), judged, nil
}

// readRepetitions analyses each process, and returns its result too.
func (a *app) readRepetitions(
	ctx context.Context, inputs []input, mergeRuns bool,
) (repetitions [][]*baseline.Analysis, results []*model.Result, err error) {
	var analyses []*baseline.Analysis
	read := func(ctx context.Context, in input, j *pipeline.Journal) (readResult, error) {
		analysis := new(baseline.Analysis)
		result, err := j.Read(ctx, analysis.Add)
		if err != nil {
			return readResult{}, err
		}
		analysis.Program.Kernels, analysis.Program.Known = j.Sites.Kernels()
		analysis.Program.Modules = j.Sites.KernelModules()
		if err := j.Sites.CheckStored(); err != nil {
			return readResult{}, err
		}
		merge := func() {
			results = append(results, result)
			analyses = append(analyses, analysis)
		}
		return readResult{result.Warnings(), merge}, analysis.Finish(result)
	}
	if _, err := a.readEach(ctx, inputs, severalAtATime(), read); err != nil {
		return nil, nil, err
	}
	for _, processes := range repetitionsOf(inputs, mergeRuns) {
		repetitions = append(repetitions, analyses[:len(processes)])
		analyses = analyses[len(processes):]
	}
	return repetitions, results, nil
}

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline PATH...",
		Short: "Save a run's counts as a file to commit, for diff",
		Long: `Save the kernels, copies, allocations and bytes of a run as a small JSON file. Commit it, and omptel diff
compares later runs with it. The same work gives the same file, in each run and each checkout.` + "\n\n" + pathHelp,
		Example: `  omptel run -- ./app
  omptel baseline omptel-traces -o offload.json`,
		Args: oneOrMore,
	}
	var g gateOptions
	g.flags(cmd)
	output := outputFlag(cmd)
	timings := cmd.Flags().Bool("timings", false,
		"also save the times of each repetition of run --repeat, for diff --timing")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if _, err := g.loadConfig(); err != nil {
			return err
		}
		b, _, err := a.buildBaseline(cmd.Context(), g, *timings, paths...)
		if err != nil {
			return err
		}
		if len(b.Sites) == 0 {
			a.say("warning: this run offloaded nothing, so the baseline guards nothing; see omptel doctor")
		}
		if b.SharedMemory {
			a.say("warning: a device used the host's memory in place, so the baseline does not guard map clauses")
		}
		if failures := b.ExitStatuses.Failures(); len(failures) > 0 && !g.allowFailed {
			a.say("warning: a process exited with status %s; the baseline takes it that it is meant to",
				strings.Join(failures, ", or "))
		}
		return a.write(*output, b.Write)
	}
	return cmd
}
