package cli

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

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
		selections := [2]selection{chosen, chosen}
		selections[0].ID = *baseRun
		runs, err := a.readBothSides(cmd.Context(), selections, wanted, paths, *root)
		if err != nil {
			return err
		}
		data := comparisonData{
			comparison.Of(runs[0], runs[1], by.name, *root), styleOf(a.stdout, *output), format.chosen.top,
		}
		if cmd.Flags().Changed("top") {
			data.top = *top
		}
		if format.name == formatCSV {
			a.sayAll(data.Notes)
		}
		return a.write(*output, func(w io.Writer) error { return format.chosen.write(w, data) })
	}
	return cmd
}

// readBothSides gives each side the partners of the sites that --site selects on the other.
func (a *app) readBothSides(
	ctx context.Context, selections [2]selection, wanted needs, paths []string, root string,
) ([2]comparison.Run, error) {
	read := func(a *app, selections [2]selection) (runs [2]comparison.Run, err error) {
		for i := 0; i < len(runs) && err == nil; i++ {
			runs[i], err = a.readSide(ctx, &selections[i], wanted, paths[i])
		}
		return runs, err
	}
	parts, err := read(a, selections)
	if err != nil || len(selections[0].sites) == 0 {
		return parts, err
	}
	quiet := &app{stdout: io.Discard, stderr: io.Discard} // the first reading has given the warnings
	unfiltered := selections
	unfiltered[0].sites, unfiltered[1].sites = nil, nil
	wholes, err := read(quiet, unfiltered)
	if err != nil {
		return parts, err
	}
	partners := comparison.Partners(wholes, parts, root)
	if len(partners[0])+len(partners[1]) == 0 {
		return parts, nil
	}
	for i := range selections {
		selections[i].sites = slices.Concat(selections[i].sites, partners[i])
	}
	return read(quiet, selections)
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
