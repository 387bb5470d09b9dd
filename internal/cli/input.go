package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/runs"
	"omptel/internal/model"
)

// selection is the flags that say which part of which traces is meant.
type selection struct {
	runs.Choice
	ranks            []string
	from, to         time.Duration
	sites            []string
	ranges, wrappers []string
	ignored          []string
}

func (s *selection) runFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.ID, "run", "", "if the folder holds several runs, use the one with this `ID`")
	cmd.Flags().BoolVar(&s.All, "all", false, "if the folder holds several runs, merge them")
	cmd.MarkFlagsMutuallyExclusive("run", "all")
}

func (s *selection) filterFlags(cmd *cobra.Command) {
	s.runFlags(cmd)
	cmd.Flags().StringSliceVar(&s.ranks, "rank", nil, "only these MPI `RANKS`, such as 0,4-7")
	cmd.Flags().DurationVar(&s.from, "from", 0,
		"only regions that began this `TIME` or more into the run, such as 1.5s")
	cmd.Flags().DurationVar(&s.to, "to", 0, "only regions that began less than this `TIME` into the run")
	cmd.Flags().StringArrayVar(&s.sites, "site", nil,
		"only the source lines that match this `PATTERN`: FILE, FILE:LINE,\n"+
			"FILE:FUNCTION or FUNCTION, with wildcards; may be repeated")
	cmd.Flags().StringArrayVar(&s.ranges, "range", nil,
		"only what lies in a range that the program named (see run --ranges);\n"+
			"`PATTERN` is such as step or solve/step, with wildcards; may be repeated")
	s.wrapperFlag(cmd)
}

func (s *selection) wrapperFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.wrappers, "wrapper", nil,
		"count the work of a portability layer at the lines that call it; `PATTERN`\n"+
			"names the layer, such as 'Kokkos::*' or forall.hpp; may be repeated")
}

// input is a journal to read, and which of its spans are wanted.
type input struct {
	runs.Journal
	run      *runs.Run
	filter   model.Filter
	wrappers *model.Wrappers // the same for all inputs
}

// observed is what the run knows of the process's end.
func (in input) observed() model.ObservedEnd {
	if in.run == nil {
		return model.ObservedEnd{}
	}
	return in.run.ObservedEndOf(in.Journal)
}

// inputs resolves PATH arguments. It also returns the runs' warnings, which it has printed.
func (a *app) inputs(s *selection, paths ...string) (inputs []input, warnings []string, err error) {
	if s.to != 0 && s.to <= s.from {
		return nil, nil, fmt.Errorf("--to %v is not after --from %v", s.to, s.from)
	}
	wanted, err := parseRanks(s.ranks)
	if err != nil {
		return nil, nil, err
	}
	found, err := runs.Find(paths...)
	if err != nil {
		return nil, nil, err
	}
	chosen, notes, err := found.Choose(s.Choice)
	if err != nil {
		return nil, nil, err
	}
	for _, run := range chosen {
		warnings = append(warnings, run.Warnings()...)
		for _, in := range s.inputsOf(run) {
			if wanted(max(in.Rank, 0)) {
				inputs = append(inputs, in)
			}
		}
	}
	if len(inputs) == 0 {
		return nil, nil, fmt.Errorf("%s: no journal of the run has rank %s; it has %s",
			strings.Join(paths, ", "), strings.Join(s.ranks, ","), chosen[len(chosen)-1].ListRanks())
	}
	if len(s.wrappers) > 0 {
		wrappers := &model.Wrappers{Patterns: s.wrappers}
		for i := range inputs {
			inputs[i].wrappers = wrappers
		}
	}
	a.sayAll(append(notes, warnings...))
	return inputs, warnings, nil
}

// inputsOf counts the time window from the start of a run's first process.
func (s *selection) inputsOf(run *runs.Run) (inputs []input) {
	first := slices.MinFunc(run.Journals, func(a, b runs.Journal) int { return a.Start.Compare(b.Start) }).Start
	scope := &model.Scope{
		From:       s.from,
		To:         s.to,
		Sites:      s.sites,
		Ranges:     s.ranges,
		Ranks:      s.ranks,
		Unreadable: run.Unreadable,
		LacksRanks: len(s.ranks) == 0 && run.LacksRanks(),
	}
	for _, j := range run.Journals {
		late := j.Start.Sub(first)
		filter := model.Filter{Sites: s.sites, Ranges: s.ranges, Ignored: s.ignored, Late: int64(late), Scope: scope}
		filter.From = int64(max(s.from-late, 0))
		if s.to != 0 {
			filter.To = int64(max(s.to-late, 1)) // 0 would be no limit
		}
		inputs = append(inputs, input{Journal: j, run: run, filter: filter})
	}
	return inputs
}

// parseRanks returns a test of whether a rank is among those of --rank. Without that flag, every rank is.
func parseRanks(parts []string) (func(int) bool, error) {
	var ranges [][2]int
	for _, part := range parts {
		from, to, isRange := strings.Cut(strings.TrimSpace(part), "-")
		if !isRange {
			to = from
		}
		low, lowErr := strconv.Atoi(from)
		high, highErr := strconv.Atoi(to)
		if lowErr != nil || highErr != nil || high < low {
			return nil, fmt.Errorf("--rank %s is not a number, or a range such as 4-7", part)
		}
		ranges = append(ranges, [2]int{low, high})
	}
	return func(rank int) bool {
		has := func(r [2]int) bool { return r[0] <= rank && rank <= r[1] }
		return len(ranges) == 0 || slices.ContainsFunc(ranges, has)
	}, nil
}

// repetitionsOf makes each run of a series a repetition, unless mergeRuns says that all the runs add up to one.
func repetitionsOf(inputs []input, mergeRuns bool) (repetitions [][]input) {
	for i, in := range inputs {
		if i == 0 || !mergeRuns && in.run.Series != "" && in.run.ID != inputs[i-1].run.ID {
			repetitions = append(repetitions, nil)
		}
		repetitions[len(repetitions)-1] = append(repetitions[len(repetitions)-1], in)
	}
	return repetitions
}
