package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"omptel/internal/cli/launch"
	"omptel/internal/cli/runs"
	"omptel/internal/output/report"
	"omptel/internal/settings"
	"omptel/internal/text"
)

// tracing is how to trace a command.
type tracing struct {
	command        []string
	folder         string
	variables      []string
	quiet, names   bool
	ranges, strict bool
	check, mpi     bool
	accesses       launch.Observed
}

// switches are the flags of run that stand for a variable.
var switches = []struct{ flag, variable, help string }{
	{"host", "OMPTEL_HOST=1", "record the host's parallel regions, tasks and waits too"},
	{"hash", "OMPTEL_HASH=1", "hash the copied data, to find copies that changed nothing"},
	{"check", "OMPTEL_CHECK=1", "find mapping mistakes, such as stale data on the device;\n" +
		"implies --hash, names and stacks, and may be slow"},
	{"record", "OMPTEL_MODE=record", "only write the trace, and start no thread in the program;\n" +
		"spans are sent afterwards, and metrics not at all"},
}

var observedProcesses = []named[launch.Observed]{
	{"none", launch.ObserveNone}, {"offloading", launch.ObserveOffloading}, {"all", launch.ObserveAll},
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGS...]",
		Short: "Trace a program, then print its report",
		Long: `Run PROGRAM with tracing on, then print the report on stderr. The trace stays in a folder, for the
other commands. PROGRAM may be a launcher or a test driver: all the processes that it starts form
one run. omptel exits with PROGRAM's status.

Set OTEL_EXPORTER_OTLP_ENDPOINT to send spans to Jaeger while PROGRAM runs, and
OTEL_EXPORTER_OTLP_METRICS_ENDPOINT to send metrics to Prometheus.`,
		Example: `  omptel run -- ./app input.dat
  omptel run -o four-ranks --mpi -- mpirun -n 4 ./app
  omptel run --accesses -- ./app small.dat`,
		Args: oneOrMore,
	}
	cmd.Flags().SetInterspersed(false)
	var t tracing
	cmd.Flags().StringVarP(&t.folder, "output", "o", "",
		"write the trace to `DIR` (default: OMPTEL_OUTPUT, or omptel-traces)")
	cmd.Flags().BoolVarP(&t.quiet, "quiet", "q", false, "print no report")
	cmd.Flags().BoolVar(&t.names, "names", true,
		"record what each construct maps, by names such as u[0:n]; build with -g")
	noNames := cmd.Flags().Bool("no-names", false, "do not record that")
	cmd.Flags().BoolVar(&t.ranges, "ranges", false, "record the ranges that the program names with NVTX or ROCTx")
	cmd.Flags().BoolVar(&t.mpi, "mpi", false, "record the time in MPI's calls, with their lines")
	accesses := choiceFlag(cmd, "accesses", "", "WHICH",
		"find mapping mistakes by every read and write, under Valgrind; needs a build for\n"+
			"the host plugin, implies --check, and is slow. WHICH processes: ", observedProcesses)
	cmd.Flags().Lookup("accesses").NoOptDefVal = "offloading"
	cmd.Flags().BoolVar(&t.strict, "strict", false,
		"for CI: exit with 2 if the trace cannot be written whole, and do not\n"+
			"start the program if that is known beforehand")
	repeat := countFlag(cmd, "repeat", 1, math.MaxUint16,
		"run the program `N` times, so that diff --timing can compare times;\nstops at the first failure")
	cmd.Flags().Bool("stacks", true, "record which host calls led to each offload (OMPTEL_STACKS=1)")
	cmd.Flags().Bool("no-stacks", false, "record no call stacks (OMPTEL_STACKS=0)")
	cmd.MarkFlagsMutuallyExclusive("stacks", "no-stacks")
	for _, s := range switches {
		cmd.Flags().Bool(s.flag, false, s.help+" ("+s.variable+")")
	}
	cmd.MarkFlagsMutuallyExclusive("names", "no-names")
	for _, flag := range []string{"check", "accesses"} {
		cmd.MarkFlagsMutuallyExclusive(flag, "no-stacks")
		cmd.MarkFlagsMutuallyExclusive(flag, "no-names")
	}
	cmd.RunE = func(cmd *cobra.Command, command []string) error {
		t.command = command
		t.folder = cmp.Or(t.folder, strings.TrimSpace(os.Getenv("OMPTEL_OUTPUT")), "omptel-traces")
		for _, s := range switches {
			if on, _ := cmd.Flags().GetBool(s.flag); on {
				t.variables = append(t.variables, s.variable)
			}
		}
		check, _ := cmd.Flags().GetBool("check")
		t.accesses = accesses.chosen
		t.check = check || settings.Check() || t.accesses != launch.ObserveNone
		t.names = t.names && !*noNames || t.check
		t.variables = append(t.variables, stacksSetting(cmd))
		cleanUp, err := a.prepare(&t)
		if err != nil {
			return err
		}
		defer cleanUp()
		return a.runSeries(cmd.Context(), t, *repeat)
	}
	return cmd
}

// stacksSetting follows the flags, else the user's variable, and else records stacks.
func stacksSetting(cmd *cobra.Command) string {
	on, _ := cmd.Flags().GetBool("stacks")
	off, _ := cmd.Flags().GetBool("no-stacks")
	switch {
	case off || !on:
		return "OMPTEL_STACKS=0"
	case cmd.Flags().Changed("stacks"):
		return "OMPTEL_STACKS=1"
	}
	return "OMPTEL_STACKS=" + cmp.Or(strings.TrimSpace(os.Getenv("OMPTEL_STACKS")), "1")
}

// runSeries makes each repetition a run of its own, and reports on the last.
func (a *app) runSeries(ctx context.Context, t tracing, repeat int) error {
	if repeat == 0 {
		return errors.New("--repeat must be 1 or more")
	}
	first := runs.NewRecord(t.command[0])
	isRank := runs.IsOneOfSeveralRanks()
	quiet := t.quiet
	for i := 1; i <= repeat && a.exit.Status == 0; i++ {
		record := first
		if repeat > 1 {
			record.ID = fmt.Sprintf("%s.%d", first.ID, i)
			record.Series = first.ID
			record.Start = time.Now()
		}
		t.quiet = quiet || i < repeat
		var err error
		if isRank {
			err = a.runRank(ctx, &t)
		} else {
			err = a.runWhole(ctx, &t, record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runWhole traces a command whose processes form a run. Without --strict it fails only if the
// program could not be started: other trouble is told, and leaves the program's status as it is.
func (a *app) runWhole(ctx context.Context, t *tracing, record runs.Record) error {
	exit := runs.NewExitRecord(record.ID, record.Program)
	if err := exit.Begin(t.folder); err != nil {
		return a.untraced(t, err)
	}
	if err := record.Save(t.folder); err != nil {
		exit.End = time.Now()
		exit.Untraced = err.Error()
		_ = exit.Finish(t.folder) // it marks the run as not whole even if it fails
		return a.untraced(t, err)
	}
	variables := slices.Concat(t.variables, []string{
		"OMPTEL_RUN_ID=" + record.ID,
		exit.Variable(),
		"OMPTEL_LOG=" + cmp.Or(os.Getenv("OMPTEL_LOG"), "warn"),
	})
	earlier := filesIn(t.folder)
	if err := a.execute(t, launch.ForOpenMPI(t.command, variables)); err != nil {
		_ = a.recordEnd(t, exit, nil) // the error says more
		return err
	}
	found, err := runs.Find(t.folder)
	if err != nil {
		return a.tracingFailed(t, cmp.Or(a.recordEnd(t, exit, nil), err))
	}
	record.Signal = int(a.exit.Signal)
	if err := found.Ended(record, earlier).Save(t.folder); err != nil {
		a.say("warning: cannot record how run %s ended: %v", record.ID, err)
	}
	run := cmp.Or(found.Run(record.ID), &runs.Run{Record: record}) // the program may have cleared the folder
	a.keepOwnJournals(run, exit, earlier)
	problem := a.recordEnd(t, exit, run.Journals)
	if len(run.Journals) == 0 {
		return a.leftNoTrace(t, found, run, problem)
	}
	for _, err := range found.ErrorsOf(run) {
		a.say("skipping %v", err)
	}
	inputs := new(selection).inputsOf(run)
	if t.quiet {
		t.storeSites(ctx, inputs)
	} else {
		a.reportRun(ctx, t, inputs)
	}
	a.exportRest(ctx, t, inputs)
	return a.tracingFailed(t, problem)
}

// keepOwnJournals narrows a run to what this command has started. Other commands may have
// had the same run id, before this one or beside it. earlier has the files from before.
func (a *app) keepOwnJournals(run *runs.Run, exit *runs.ExitRecord, earlier map[string]bool) {
	all := len(run.Journals)
	run.Journals = slices.DeleteFunc(run.Journals, func(j runs.Journal) bool { return earlier[j.Path] })
	if older := all - len(run.Journals); older > 0 {
		a.say("warning: OMPTEL_RUN_ID=%s was used before, so other commands will count %s with this run",
			run.ID, text.Plural(older, "older journal"))
	}
	run.Journals = slices.DeleteFunc(run.Journals, exit.StartedOther)
	run.Exits = []*runs.ExitRecord{exit}
}

// leftNoTrace tells of a run without a journal. problem is what is known to have kept it from being traced, or nil.
func (a *app) leftNoTrace(t *tracing, found *runs.Found, run *runs.Run, problem error) error {
	run.Exits = nil // the user has just seen the program end
	// A run whose id is given may have other programs, and not each of them need use OpenMP.
	if t.strict && problem == nil && runs.GivenID() == "" {
		return found.NoTrace(run)
	}
	a.say("%v", found.NoTrace(run))
	return a.tracingFailed(t, problem)
}

// runRank traces one rank of a job. It leaves the run's id and the closing line to the library.
func (a *app) runRank(ctx context.Context, t *tracing) error {
	exit := runs.NewRankExitRecord(t.command[0])
	if err := exit.Begin(t.folder); err != nil {
		return a.untraced(t, err)
	}
	if err := a.execute(t, append(slices.Clip(t.variables), exit.Variable())); err != nil {
		_ = a.recordEnd(t, exit, nil) // the error says more
		return err
	}
	found, err := runs.Find(t.folder)
	if err != nil {
		return a.tracingFailed(t, cmp.Or(a.recordEnd(t, exit, nil), err))
	}
	var own []runs.Journal
	var toExport [][]input
	notOwn := func(in input) bool { return !exit.Started(in.Journal) }
	for _, run := range found.Runs {
		if !slices.ContainsFunc(run.Journals, exit.Started) {
			continue
		}
		run.Exits = []*runs.ExitRecord{exit} // the one that was read has no end yet
		inputs := slices.DeleteFunc(new(selection).inputsOf(run), notOwn)
		for _, in := range inputs {
			own = append(own, in.Journal)
		}
		toExport = append(toExport, inputs)
	}
	problem := a.recordEnd(t, exit, own)
	for _, inputs := range toExport {
		t.storeSites(ctx, inputs)
		a.exportRest(ctx, t, inputs)
	}
	return a.tracingFailed(t, problem)
}

// storeSites reads an observed run, so that its source lines outlast the program's files. No Go has run in it.
func (t *tracing) storeSites(ctx context.Context, inputs []input) {
	if t.accesses != launch.ObserveNone && len(inputs) > 0 {
		_, _ = silentApp().buildReport(ctx, inputs, needs{}) // a report of it says what is wrong
	}
}

// execute runs the program with more variables, and makes its exit that of omptel.
func (a *app) execute(t *tracing, variables []string) (err error) {
	a.exit, err = launch.Run(t.command, variables, os.Stdin, a.stdout, a.stderr)
	return err
}

// filesIn is the set of the paths of all that a folder holds.
func filesIn(folder string) map[string]bool {
	entries, _ := os.ReadDir(folder)
	paths := map[string]bool{}
	for _, entry := range entries {
		paths[filepath.Join(folder, entry.Name())] = true
	}
	return paths
}

func (a *app) reportRun(ctx context.Context, t *tracing, inputs []input) {
	a.sayAll(inputs[0].run.Warnings())
	r, err := a.buildReport(ctx, inputs, needs{})
	if err == nil {
		_, _ = fmt.Fprintln(a.stderr)
		err = report.WriteText(a.stderr, r.Profile, styleOf(a.stderr, ""), report.DefaultView)
	}
	if err != nil {
		a.say("%v", err)
	}
	_, _ = fmt.Fprintln(a.stderr)
	a.say("the trace is in %s, as run %s", text.ShellWord(t.folder), inputs[0].run.ID)
}
