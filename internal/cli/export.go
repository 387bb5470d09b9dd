package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/analysis"
	"omptel/internal/cli/runs"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/settings"
	"omptel/internal/text"
)

// asRecorded stands for the span limit that the traced process had.
const asRecorded = -1

const defaultBatchTimeout = 30 * time.Second

// export is some journals on their way out.
type export struct {
	*app
	inputs       []input
	maxSpans     int // for OTLP: the flag, else the variable, else asRecorded
	maxSpansFlag int // for the other formats, which have all spans unless the flag is given
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export PATH...",
		Short: "Send a trace to Jaeger, or write it in another format",
		Long: `Send a trace to Jaeger or another OTLP collector, or with --format write it as a file.

The collector is at --endpoint, else at OTEL_EXPORTER_OTLP_ENDPOINT, else on localhost. The spans are
the same as those sent while the program ran, so Jaeger shows no duplicates if you send them again.
With --wrapper, or for a process that may still be running, they form new traces.
The exit status is 2 unless the collector accepted all of them.` + "\n\n" + pathHelp,
		Example: `  omptel export omptel-traces --endpoint http://localhost:4318
  omptel export omptel-traces --format perfetto -o trace.json`,
		Args: oneOrMore,
	}
	var sel selection
	sel.filterFlags(cmd)
	format, output := formatFlag(cmd, exportFormats), outputFlag(cmd)
	endpoint := cmd.Flags().String("endpoint", "", "the collector's `URL`, such as http://localhost:4318")
	uiFlag := cmd.Flags().String("ui", "", "print links to Jaeger's UI at this `URL`, such as http://localhost:16686 (default: OMPTEL_UI)")
	maxSpans := countFlag(cmd, "max-spans", 0, math.MaxUint32, "at most `N` spans for each process, besides its summaries; 0 is all\n(default: OMPTEL_MAX_SPANS, else the traced process's limit; for perfetto, all)")
	timeout := cmd.Flags().Duration("timeout", defaultBatchTimeout,
		"give up when the collector has accepted nothing for this `TIME`;\nif given, also wait that long for it to start")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		e, toFile := export{app: a, maxSpans: *maxSpans, maxSpansFlag: *maxSpans}, format.chosen.write != nil
		if !cmd.Flags().Changed("max-spans") {
			e.maxSpans = a.maxSpansFromEnvironment()
		}
		switch {
		case !toFile && *output != "":
			return errors.New("-o needs a format that is a file, such as --format otlp-json")
		case toFile && *endpoint != "":
			return fmt.Errorf("--format %s writes a file, so --endpoint has no use", format.name)
		case toFile && *uiFlag != "":
			return fmt.Errorf("--format %s writes a file, so --ui has no use", format.name)
		case format.chosen.binary && *output == "" && terminalWidth(a.stdout) > 0:
			return errors.New("a profile is binary; name a file with -o")
		}
		var err error
		if e.inputs, _, err = a.inputs(&sel, paths...); err != nil {
			return err
		}
		if toFile {
			return a.write(*output, func(w io.Writer) error { return format.chosen.write(cmd.Context(), w, e) })
		}
		ui, err := settings.UI(*uiFlag)
		if err != nil && *uiFlag != "" {
			return err
		} else if err != nil {
			a.say("%v", err)
		}
		to, err := otlp.FromEnvironment(*endpoint)
		if errors.Is(err, otlp.ErrNoEndpoint) {
			to, err = otlp.Local()
		}
		if err != nil {
			return err
		}
		a.warn(to.Warnings)
		accepted, err := e.send(cmd.Context(), to, otlp.RetryPolicy{BatchTimeout: *timeout, AwaitStart: cmd.Flags().Changed("timeout")})
		if err != nil {
			return otlp.NotSent(accepted, err)
		}
		a.say("sent %s to %s", text.Plural(accepted, "span"), to)
		a.sayOverviews(e.inputs, ui)
		return nil
	}
	return cmd
}

func (a *app) maxSpansFromEnvironment() int {
	n, set, err := settings.MaxSpans()
	if err != nil {
		a.say("%v; using the limit that the run had", err)
	}
	if !set {
		return asRecorded
	}
	return int(n)
}

func (e export) send(ctx context.Context, to *otlp.Endpoint, policy otlp.RetryPolicy) (accepted int, err error) {
	sender, err := to.Sender(ctx, policy)
	if err != nil {
		return 0, err
	}
	return e.emit(sender)
}

// exportRest sends what the library did not: the journals of record mode, of forked
// children, of processes that were killed, and of those whose live export fell short.
func (a *app) exportRest(ctx context.Context, t *tracing, inputs []input) {
	to, err := otlp.FromEnvironment("")
	if otlp.Unwanted(err) {
		return
	}
	// A process that tried has told the user what it did not send, and why.
	someTried, allTried, someDropped, all := false, true, false, slices.Clone(inputs)
	// The library warns of a bad address, where it exports. A rank's closing line is the library's too.
	ui, badUI := settings.UI("")
	inputs = slices.DeleteFunc(inputs, func(in input) bool {
		status := statusOf(in.Path)
		someTried, allTried = someTried || status.ExportTried, allTried && status.ExportTried
		someDropped = someDropped || !status.Exported && status.HasDropped()
		return status.Exported
	})
	if len(inputs) == 0 {
		if !t.quiet && !runs.IsOneOfSeveralRanks() {
			a.sayOverviews(all, ui)
		}
		return
	}
	accepted := 0
	if err == nil {
		if !someTried {
			a.warn(to.Warnings)
		}
		if !someTried && badUI != nil {
			a.say("%v", badUI)
		}
		// A collector that hangs costs one short wait, and one that works gets its time.
		flush := settings.FlushTimeout()
		policy := otlp.RetryPolicy{FirstTimeout: max(flush, 2*time.Second), BatchTimeout: max(flush, defaultBatchTimeout)}
		accepted, err = export{app: a, inputs: inputs, maxSpans: asRecorded}.send(ctx, to, policy)
	}
	advice := fmt.Sprintf("to send them all: omptel export --run %s %s", text.ShellWord(inputs[0].run.ID), text.ShellWord(t.folder))
	switch {
	case err == nil && accepted == 0: // the sampler left everything out
	case err == nil && someTried && !someDropped:
		a.say("sent the rest to %s, which now has the whole trace", to)
	case err == nil:
		a.say("sent %s to %s", text.Plural(accepted, "span"), to)
	case allTried && (accepted == 0 || errors.Is(err, otlp.ErrRejected)): // nothing has changed
	case someTried:
		a.say("the rest of the spans were not all sent: %v; %s", err, advice)
	default:
		a.say("%v; %s", otlp.NotSent(accepted, err), advice)
	}
	if err == nil && accepted > 0 {
		a.sayOverviews(all, ui)
	}
}

// sayOverviews says where the first few processes can be seen, and how to find the others.
func (a *app) sayOverviews(inputs []input, ui string) {
	const most = 4
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in input) bool { return !emitter.IsSampled(in.Process) })
	for _, in := range inputs[:min(len(inputs), most)] {
		if way := emitter.WayToOverview(in.Process, ui); len(inputs) > 1 && in.Rank == model.NoRank {
			a.say("%s (pid %d): %s", in.Program, in.PID, way)
		} else {
			a.say("%s", way)
		}
	}
	if len(inputs) > most {
		tags := "omp.kind=process"
		if run := inputs[0].Run; !slices.ContainsFunc(inputs, func(in input) bool { return in.Run != run }) {
			tags += fmt.Sprintf(" omptel.run.id=%q", run)
		}
		a.say("for the overviews of all %d processes, search for the tags %s", len(inputs), tags)
	}
}

// statusOf leaves it to the export to say why a journal cannot be opened.
func statusOf(path string) journal.Status {
	file, err := journal.Open(path)
	if err != nil {
		return journal.Status{}
	}
	defer func() { _ = file.Close() }()
	return file.Status()
}

// emit passes journals to a sender, and closes it.
func (e export) emit(sender *otlp.Sender) (accepted int, err error) {
	omitted, unsampled := 0, 0
	var choices analysis.Choices
	_, err = e.readEach(sender.Context(), e.inputs, oneAtATime, func(ctx context.Context, in input, j *pipeline.Journal) (outcome, error) {
		options := emitter.Options{MaxSpans: e.maxSpans, Filter: in.filter}
		if e.maxSpans == asRecorded {
			recorded, _ := j.Process.Facts.Number("max_spans")
			options.MaxSpans = int(recorded)
		}
		j.Process.View = viewOf(in, j)
		// The overview's id follows from these. The start is later in a journal that has dropped events.
		in.Start, in.View = j.Process.Start, j.Process.View
		traces := emitter.New(j.Process, options, sender)
		if !traces.Sampled() {
			unsampled++
			return outcome{}, nil
		}
		result, err := j.Read(ctx, func(s *model.Span) {
			choices.Add(s, &in.filter, choices.Matched || in.filter.Match(s))
			traces.Add(s)
		})
		if err != nil {
			return outcome{}, err
		}
		omitted += traces.Finish(result)
		return outcome{warnings: result.Warnings()}, nil
	})
	accepted, sendErr := sender.Close()
	if err = cmp.Or(sendErr, err); err == nil && omitted > 0 {
		e.say("the span limit left out %s; the summaries are exact, and --max-spans 0 sends all", text.Plural(omitted, "span"))
	}
	if err == nil && unsampled == 0 {
		e.sayIfNoMatch(&choices)
	}
	if unsampled > 0 {
		e.say("TRACEPARENT or OTEL_TRACES_SAMPLER left out %s; OTEL_TRACES_SAMPLER=always_on sends all", text.Plural(unsampled, "process"))
	}
	return accepted, err
}

// sayIfNoMatch tells of a filter that has selected nothing.
func (e export) sayIfNoMatch(choices *analysis.Choices) {
	if filter := &e.inputs[0].filter; !choices.Matched && !filter.Everything() {
		e.say("warning: %s", choices.NoMatch(filter.Asked()))
	}
}

// converter writes processes in another tool's format.
type converter interface {
	Process(*model.Process) model.Sink
	End(*model.Result, *model.Scope) // of the latest process
	Close() error
}

func (e export) convert(ctx context.Context, to converter) error {
	var choices analysis.Choices
	_, err := e.readEach(ctx, e.inputs, oneAtATime, func(ctx context.Context, in input, j *pipeline.Journal) (outcome, error) {
		sink := to.Process(j.Process)
		result, err := j.Read(ctx, func(s *model.Span) {
			selected := in.filter.Match(s)
			if choices.Add(s, &in.filter, selected); selected && !s.Kind.IsMarker() {
				sink(s)
			}
		})
		if err != nil {
			return outcome{}, err
		}
		to.End(result, in.filter.Asked())
		return outcome{warnings: result.Warnings()}, nil
	})
	if err == nil {
		e.sayIfNoMatch(&choices)
	}
	return cmp.Or(err, to.Close())
}
