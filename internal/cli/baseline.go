package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"omptel/internal/cli/runs"
	"omptel/internal/gate/baseline"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

const defaultConfig = "omptel.yaml"

// gate is the flags that baseline and diff share.
type gate struct {
	selection
	root string
}

func (g *gate) flags(cmd *cobra.Command) {
	g.Strict = true
	g.runFlags(cmd)
	cmd.Flags().StringVar(&g.root, "root", "", "name source files relative to `DIR` (default: their Git checkout)")
}

// accept refuses a run whose counts would be too low or too high. Its warnings have said why.
func (g *gate) accept(run *runs.Run) error {
	switch _, doubled := run.RepeatedRanks(); {
	case run.MissingRanks() != "":
		return errors.New("a run that lacks ranks cannot be compared")
	case doubled && !g.All:
		return fmt.Errorf("run %s would count ranks twice; give each execution its own OMPTEL_RUN_ID or folder, "+
			"put one omptel run around jobs that belong together, or add them up with --all", run.ID)
	case run.Signal != 0:
		return fmt.Errorf("run %s was ended by signal %d, so its counts would mislead", run.ID, run.Signal)
	}
	return nil
}

// reduce makes a baseline of traces, and refuses any that is not whole.
func (a *app) reduce(ctx context.Context, g gate, timings bool, paths ...string) (*baseline.Baseline, error) {
	inputs, _, err := a.inputs(&g.selection, paths...)
	if err != nil {
		return nil, err
	}
	for i, in := range inputs {
		if i > 0 && in.run == inputs[i-1].run {
			continue
		}
		if err := g.accept(in.run); err != nil {
			return nil, err
		}
	}
	unclean := 0
	var repetitions [][]*baseline.Analysis
	var last string
	_, err = a.readEach(ctx, inputs, severalAtATime(), func(ctx context.Context, in input, j *pipeline.Journal) (outcome, error) {
		analysis := new(baseline.Analysis)
		p, err := j.Read(ctx, analysis.Add)
		if err != nil {
			return outcome{}, err
		}
		return outcome{p.Warnings(), func() {
			if !p.Complete() {
				unclean++
			}
			if len(repetitions) == 0 || !g.All && in.run.Series != "" && in.run.ID != last {
				repetitions = append(repetitions, nil)
			}
			last, repetitions[len(repetitions)-1] = in.run.ID, append(repetitions[len(repetitions)-1], analysis)
		}}, analysis.Finish(p)
	})
	if err != nil {
		return nil, err
	}
	if unclean > 0 {
		a.say("%s had no clean exit, with nothing in flight; that is normal for workers that end by _exit", text.Plural(unclean, "process"))
	}
	return baseline.Build(repetitions, g.root, timings), nil
}

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "baseline PATH...",
		Short:   "Write a run's counts as a file to commit",
		Long:    "Write what a run offloaded as a small JSON file, the same for each run and in each checkout.",
		Example: "  omptel baseline omptel-traces -o offload.json",
		Args:    oneOrMore,
	}
	var g gate
	g.flags(cmd)
	output := outputFlag(cmd)
	timings := cmd.Flags().Bool("timings", false, "include the times of each repetition (see run --repeat)")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		b, err := a.reduce(cmd.Context(), g, *timings, paths...)
		if err != nil {
			return err
		}
		if len(b.Sites) == 0 {
			a.say("warning: this run offloaded nothing, so the baseline guards nothing; see omptel doctor")
		}
		return a.write(*output, b.Write)
	}
	return cmd
}
