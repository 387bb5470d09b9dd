package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/runs"
	"omptel/internal/text"
)

func (a *app) cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean DIR [--keep N] [--older-than AGE] [flags]",
		Short: "Remove old runs from a folder of traces",
		Long: `Remove old runs from a folder of traces, such as omptel-traces. Give --keep, --older-than or both;
with both, a run is removed only if both would remove it.

Only files that omptel wrote are removed. A run stays while any of its processes is alive.`,
		Example: `  omptel clean omptel-traces --keep 10
  omptel clean omptel-traces --older-than 30d --dry-run`,
		Args: between(1, 1),
	}
	var retention runs.Retention
	keep := countFlag(cmd, "keep", 0, math.MaxInt32, "keep the `N` newest runs; 0 removes all that have ended")
	age := cmd.Flags().String("older-than", "",
		"remove only runs that ended more than `AGE` ago, such as 30d, 12h or 2w")
	dryRun := cmd.Flags().BoolP("dry-run", "n", false, "say what would be removed, and remove nothing")
	cmd.Flags().BoolVar(&retention.AssumeEnded, "assume-ended", false,
		"also remove runs of which omptel cannot tell whether they have ended,\n"+
			"such as a job that was killed on another node")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		retention.Newest = *keep
		switch byAge := cmd.Flags().Changed("older-than"); {
		case byAge:
			limit, err := parseAge(*age)
			if err != nil {
				return fmt.Errorf("--older-than %q: %w", *age, err)
			}
			retention.Since = time.Now().Add(-limit)
		case !cmd.Flags().Changed("keep"):
			return errors.New("say which runs to remove, with --keep N or --older-than 30d; " +
				"--keep 0 removes all that have ended")
		}
		plan, err := runs.PlanClean(args[0], retention)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("cannot read the folder %s: %w", text.Line(text.ShellWord(args[0])), cause.Err)
		} else if err != nil {
			return err
		}
		return a.clean(plan, *dryRun)
	}
	return cmd
}

func (a *app) clean(plan *runs.Plan, dryRun bool) error {
	line := func(format string, args ...any) {
		_, _ = fmt.Fprintln(a.stdout, text.Line(fmt.Sprintf(format, args...)))
	}
	remove := (*runs.Removal).Remove
	removed, freed, kept := "removed", "freed", "kept"
	if dryRun {
		remove = func(r *runs.Removal) (runs.Freed, error) { return r.Size(), nil }
		removed, freed, kept = "would remove", "would free", "would keep"
	}
	var total runs.Freed
	var failures error
	gone := 0
	for _, r := range append(plan.Runs, plan.Leftovers) {
		size, err := remove(r)
		total.Add(size)
		failures = errors.Join(failures, err)
		switch {
		case r.Run == nil && size.Files > 0:
			line("%s %s: %s", removed, text.Plural(size.Files, "leftover file"), text.Bytes(size.Bytes))
		case r.Run != nil && err == nil:
			gone++
			line("%s run %s of %s, which ended %s: %s, %s", removed, r.Run.ID, r.Run.Programs(),
				r.End.Local().Format("2006-01-02 15:04"), text.Plural(size.Files, "file"), text.Bytes(size.Bytes))
		}
	}
	for _, note := range plan.Notes {
		line("%s", note)
	}
	if plan.Unknown > 0 {
		line("%s may not have ended; once you know better, add --assume-ended", text.Plural(plan.Unknown, "run"))
	}
	if failed := len(plan.Runs) - gone; failed > 0 {
		line("could not remove %s", text.Plural(failed, "run"))
	}
	line("%s %s and %s %s; %s %s",
		removed, text.Plural(gone, "run"), freed, text.Bytes(total.Bytes), kept, text.Plural(plan.Remaining, "run"))
	return failures
}
