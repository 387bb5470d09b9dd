package cli

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"

	"omptel/internal/analysis/findings"
	"omptel/internal/comparison"
	"omptel/internal/output/report"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Show what changed between two runs",
		Long: `Set two runs side by side: each site's count, time and bytes, the largest change first. They may be of
other builds, inputs, numbers of ranks or machines. There is no verdict; for one, use omptel diff.
With the repetitions of omptel run --repeat, it shows the spread and marks what is within noise.

BEFORE and AFTER are each a folder that omptel run wrote, or one process's journal (*.omptel).`,
		Example: `  omptel compare before after
  omptel compare before after --by variable
  omptel compare before after --format html -o change.html`,
		Args: between(2, 2),
	}
	chosen := selection{}
	chosen.Series = true
	chosen.filterFlags(cmd)
	format := formatFlag(cmd, comparisonFormats)
	output := outputFlag(cmd)
	top := countFlag(cmd, "top", report.DefaultView.Top, math.MaxInt32, "show `N` rows of each table; 0 is all")
	by := choiceFlag(cmd, "by", "", "WHAT", "give the main table a row for each: ", groupings)
	baseRun := cmd.Flags().String("base-run", "",
		"if BEFORE holds several runs, use the one with this `ID`; --run is for AFTER")
	root := cmd.Flags().String("root", "", "match source files by their names relative to `DIR`, as diff does")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		wanted := needs{everyGrouping: by.chosen.table != nil}
		earlier := chosen
		earlier.ID = *baseRun
		before, err := a.readSide(cmd.Context(), &earlier, wanted, paths[0])
		if err != nil {
			return err
		}
		after, err := a.readSide(cmd.Context(), &chosen, wanted, paths[1])
		if err != nil {
			return err
		}
		data := comparisonData{comparison.Of(before, after, by.name, *root), styleOf(a.stdout, *output), format.chosen.top}
		if cmd.Flags().Changed("top") {
			data.top = *top
		}
		return a.write(*output, func(w io.Writer) error { return format.chosen.write(w, data) })
	}
	return cmd
}

// readSide makes a profile of each repetition.
func (a *app) readSide(ctx context.Context, s *selection, wanted needs, path string) (comparison.Run, error) {
	inputs, _, err := a.inputs(s, path)
	if err != nil {
		return comparison.Run{}, err
	}
	run := comparison.Run{Path: path, Lacks: func(kind findings.Kind) (needed string) {
		for _, in := range inputs {
			needed = cmp.Or(needed, traceNeeded(kind, in.Facts))
		}
		return needed
	}}
	for _, repetition := range repetitionsOf(inputs, s.All) {
		data, err := a.buildReport(ctx, repetition, wanted)
		if err != nil {
			return run, err
		}
		run.Repetitions = append(run.Repetitions, data.Profile)
	}
	return run, nil
}
