package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"omptel/internal/cli/runs"
	"omptel/internal/gate/baseline"
	"omptel/internal/gate/compare"
	"omptel/internal/model"
	"omptel/internal/text"
)

// refuseFailed is the error for a run that only --allow-failed lets through.
func refuseFailed(run *runs.Run, failure string) error {
	return fmt.Errorf("run %s of %s %s, so its counts would mislead; mend that and run it again in an empty folder, "+
		"or take it as it is with --allow-failed", run.ID, run.Programs(), failure)
}

// accept refuses a run whose counts would be too low or too high. Its warnings have said more.
func (g *gate) accept(run *runs.Run) error {
	if err := run.CheckEnded(); err != nil {
		return err
	}
	switch _, doubled := run.RepeatedRanks(); {
	case run.Failure() != "" && !g.allowFailed:
		return refuseFailed(run, run.Failure())
	case run.MissingRanks() != "":
		return errors.New("a run that lacks ranks cannot be compared; give the folder that has all its journals")
	case doubled && !g.All:
		return fmt.Errorf("run %s would count ranks twice; give each execution its own OMPTEL_RUN_ID or folder, "+
			"put one omptel run around jobs that belong together, or add them up with --all", run.ID)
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
func (a *app) admitAfter(g *gate, inputs []input, results []*model.Result, path string) (judged []compare.Run, err error) {
	first := 0
	for i, in := range inputs {
		if i+1 < len(inputs) && inputs[i+1].run == in.run {
			continue
		}
		run, processes := in.run, results[first:i+1]
		first = i + 1
		failure, err := a.admitEnds(g, run, processes)
		if err != nil {
			return nil, err
		}
		judged = append(judged, compare.Run{
			Path: path, ID: run.ID, Program: run.Programs(), Start: run.Start, Age: secondsSince(run.Ended(processes)), Failure: failure,
		})
	}
	return judged, nil
}

// admitEnds judges how a run's processes ended, since a script may hide that from omptel run.
// It returns the failure that --allow-failed lets pass, if any.
func (a *app) admitEnds(g *gate, run *runs.Run, processes []*model.Result) (failure string, err error) {
	if i := slices.IndexFunc(processes, func(p *model.Result) bool { return !p.Closed && runs.IsRunning(p.Process) }); i >= 0 {
		return "", fmt.Errorf("run %s is still running: %s (pid %d) has not ended; wait for it", run.ID, processes[i].Program, processes[i].PID)
	}
	unclean := len(slices.DeleteFunc(slices.Clone(processes), (*model.Result).EndedByItself))
	switch failure = cmp.Or(run.Failure(), runs.Unclean(processes)); {
	case unclean == len(processes) && run.Failure() == "":
		return "", fmt.Errorf("no process of run %s ended cleanly, so its counts would mislead: it is still running, was killed, "+
			"or left by _exit without libomptel-exit.so; wait for it, "+
			"or run it again under omptel run, and let no script replace LD_PRELOAD", run.ID)
	case failure != "" && !g.allowFailed:
		return "", refuseFailed(run, failure)
	case failure != "":
		a.say("warning: run %s of %s %s, so its counts may be too low", run.ID, run.Programs(), failure)
	case unclean > 0:
		a.say("%s had no clean exit, with nothing in flight; that is normal after exec, and after _exit without omptel run", text.Plural(unclean, "process"))
	}
	return failure, nil
}

// admitExits refuses a run in which a process failed that did not fail in the baseline, whatever a script made of that.
func (a *app) admitExits(g *gate, base, next *baseline.Baseline, judged []compare.Run) error {
	failure := compare.NewFailure(base, next)
	switch {
	case failure == "" || judged[0].Failure != "":
		return nil
	case !g.allowFailed:
		return fmt.Errorf("the new run %s, so its counts would mislead; mend that, or take it as it is with --allow-failed; "+
			"if it is meant to, write the baseline anew", failure)
	}
	a.say("warning: the new run %s, so its counts may be too low", failure)
	judged[0].Failure = failure
	return nil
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
