package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"omptel/internal/cli/runs"
	"omptel/internal/gate/compare"
	"omptel/internal/model"
	"omptel/internal/text"
)

// admission decides which runs baseline and diff may take.
type admission struct{}

func (*admission) admissionFlags(*cobra.Command) {}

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

// admitBefore refuses what can be refused before the journals are read.
func (g *gate) admitBefore(inputs []input) error {
	for i, in := range inputs {
		if i > 0 && in.run == inputs[i-1].run {
			continue
		}
		if err := g.accept(in.run); err != nil {
			return err
		}
	}
	return nil
}

// admitAfter takes the result of each input, and describes the runs for a verdict.
func (a *app) admitAfter(_ *gate, _ []input, results []*model.Result, _ string) ([]compare.Run, error) {
	unclean := 0
	for _, p := range results {
		if !p.Complete() {
			unclean++
		}
	}
	if unclean > 0 {
		a.say("%s had no clean exit, with nothing in flight; that is normal for workers that end by _exit", text.Plural(unclean, "process"))
	}
	return nil, nil
}
