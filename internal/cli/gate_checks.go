package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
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

// checkRun refuses a run whose counts would be too low or too high. Its warnings have said more.
func (g *gateOptions) checkRun(run *runs.Run) error {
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

// checkRuns refuses what can be refused before the journals are read.
func (g *gateOptions) checkRuns(inputs []input) error {
	for i, in := range inputs {
		if i > 0 && in.run == inputs[i-1].run {
			continue
		}
		if err := g.checkRun(in.run); err != nil {
			return err
		}
	}
	return nil
}

// checkResults refuses what only the journals show, given each input's result. It describes the runs for a verdict.
func (a *app) checkResults(
	g *gateOptions, inputs []input, results []*model.Result, path string,
) ([]compare.Run, error) {
	var judged []compare.Run
	first := 0 // of the inputs of a run, which lie together
	for i, in := range inputs {
		if i+1 < len(inputs) && inputs[i+1].run == in.run {
			continue
		}
		processes := results[first : i+1]
		first = i + 1
		failure, err := a.checkEnds(g, in.run, processes)
		if err != nil {
			return nil, err
		}
		judged = append(judged, compare.Run{
			Path:    path,
			ID:      in.run.ID,
			Program: in.run.Programs(),
			Start:   in.run.Start,
			Age:     secondsSince(in.run.Ended(processes)),
			Failure: failure,
		})
	}
	return judged, nil
}

// checkEnds judges how a run's processes ended, since a script may hide that from omptel run.
// It returns the failure that --allow-failed lets pass, if any.
func (a *app) checkEnds(g *gateOptions, run *runs.Run, processes []*model.Result) (failure string, err error) {
	unclean := 0
	for _, p := range processes {
		if !p.Closed && runs.IsRunning(p.Process) {
			return "", fmt.Errorf("run %s is still running: %s (pid %d) has not ended; wait for it",
				run.ID, p.Program, p.PID)
		}
		if !p.EndedByItself() {
			unclean++
		}
	}
	failure = cmp.Or(run.Failure(), runs.Unclean(processes))
	switch {
	case unclean == len(processes) && run.Failure() == "":
		return "", fmt.Errorf("no process of run %s ended cleanly, so its counts would mislead: "+
			"it is still running, was killed, or left by _exit without libomptel-exit.so; "+
			"wait for it, or run it again under omptel run, and let no script replace LD_PRELOAD", run.ID)
	case failure != "" && !g.allowFailed:
		return "", refuseFailed(run, failure)
	case failure != "":
		a.say("warning: run %s of %s %s, so its counts may be too low", run.ID, run.Programs(), failure)
	case unclean > 0:
		a.say("%s had no clean exit, with nothing in flight; "+
			"that is normal after exec, and after _exit without omptel run", text.Plural(unclean, "process"))
	}
	return failure, nil
}

// checkExitStatuses refuses a run in which a process failed that did not fail in the baseline,
// whatever a script made of that. A failure that --allow-failed lets pass is noted in judged.
func (a *app) checkExitStatuses(g *gateOptions, base, next *baseline.Baseline, judged []compare.Run) error {
	failure := compare.NewFailure(base, next)
	switch {
	case failure == "" || judged[0].Failure != "":
		return nil
	case !g.allowFailed:
		return fmt.Errorf("the new run %s, so its counts would mislead; "+
			"mend that, or take it as it is with --allow-failed; if it is meant to, write the baseline anew", failure)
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
