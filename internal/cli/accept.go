package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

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
func (a *app) admitAfter(_ *gate, inputs []input, results []*model.Result, path string) ([]compare.Run, error) {
	unclean := 0
	for _, p := range results {
		if !p.Complete() {
			unclean++
		}
	}
	if unclean > 0 {
		a.say("%s had no clean exit, with nothing in flight; that is normal for workers that end by _exit", text.Plural(unclean, "process"))
	}
	var judged []compare.Run
	for i, in := range inputs {
		age := secondsSince(in.Start.Add(time.Duration(results[i].End)))
		if i == 0 || in.run != inputs[i-1].run {
			judged = append(judged, compare.Run{Path: path, ID: in.run.ID, Program: in.run.Program, Start: in.run.Start, Age: age})
		}
		judged[len(judged)-1].Age = min(judged[len(judged)-1].Age, age)
	}
	return judged, nil
}

// judgedFile describes a baseline file that is judged in the place of a run.
func judgedFile(path string) []compare.Run {
	judged := compare.Run{Path: path}
	if info, err := os.Stat(path); err == nil {
		judged.Age = secondsSince(info.ModTime())
	}
	return []compare.Run{judged}
}

// secondsSince is never negative, though another machine's clock may be ahead.
func secondsSince(t time.Time) int64 { return max(int64(time.Since(t).Seconds()), 0) }
