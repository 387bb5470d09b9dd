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

	"omptel/emitter/otlp"
	"omptel/internal/analysis"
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
	maxSpans     int  // for OTLP: the flag, else the variable, else asRecorded
	maxSpansFlag int  // for the other formats, which have all spans unless the flag is given
	whole        bool // see exportFormat
}

// exportOptions are the flags of export.
type exportOptions struct {
	selection
	format       *formatChoice[exportFormat]
	output       *string
	maxSpans     *int
	endpoint, ui string
	timeout      time.Duration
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
  omptel export omptel-traces --format perfetto -o trace.json
  omptel export omptel-traces --format parquet -o spans/    # a file for each process`,
		Args: oneOrMore,
	}
	var o exportOptions
	o.filterFlags(cmd)
	o.format = formatFlag(cmd, exportFormats)
	o.output = outputFlag(cmd)
	cmd.Flags().StringVar(&o.endpoint, "endpoint", "", "the collector's `URL`, such as http://localhost:4318")
	cmd.Flags().StringVar(&o.ui, "ui", "",
		"print links to Jaeger's UI at this `URL`, such as http://localhost:16686 (default: OMPTEL_UI)")
	o.maxSpans = countFlag(cmd, "max-spans", 0, math.MaxUint32,
		"at most `N` spans for each process, besides its summaries; 0 is all\n"+
			"(default: OMPTEL_MAX_SPANS, else the traced process's limit; for perfetto, all)")
	cmd.Flags().DurationVar(&o.timeout, "timeout", defaultBatchTimeout,
		"give up when the collector has accepted nothing for this `TIME`;\n"+
			"if given, also wait that long for it to start")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error { return a.export(cmd, &o, paths) }
	return cmd
}

func (a *app) export(cmd *cobra.Command, o *exportOptions, paths []string) error {
	e := export{app: a, maxSpans: *o.maxSpans, maxSpansFlag: *o.maxSpans, whole: o.format.chosen.whole}
	if !cmd.Flags().Changed("max-spans") {
		e.maxSpans = a.maxSpansFromEnvironment()
	}
	if err := o.checkFormat(a.stdout); err != nil {
		return err
	}
	var err error
	e.inputs, _, err = a.inputs(&o.selection, paths...)
	if err != nil {
		return err
	}
	if write := o.format.chosen.writeFolder; write != nil && namesFolder(*o.output) {
		return write(cmd.Context(), *o.output, e)
	}
	if write := o.format.chosen.write; write != nil {
		return a.write(*o.output, func(w io.Writer) error { return write(cmd.Context(), w, e) })
	}
	policy := otlp.RetryPolicy{BatchTimeout: o.timeout, AwaitStart: cmd.Flags().Changed("timeout")}
	return e.toCollector(cmd.Context(), o, policy)
}

// checkFormat refuses the flags that do not go with the chosen format.
func (o *exportOptions) checkFormat(stdout io.Writer) error {
	switch toFile := o.format.chosen.write != nil; {
	case !toFile && *o.output != "":
		return errors.New("-o needs a format that is a file, such as --format otlp-json")
	case toFile && o.endpoint != "":
		return fmt.Errorf("--format %s writes a file, so --endpoint has no use", o.format.name)
	case toFile && o.ui != "":
		return fmt.Errorf("--format %s writes a file, so --ui has no use", o.format.name)
	case o.format.chosen.binary && *o.output == "" && terminalWidth(stdout) > 0:
		return fmt.Errorf("--format %s is binary; name a file with -o", o.format.name)
	case o.format.chosen.whole && *o.maxSpans != 0:
		return fmt.Errorf("--format %s has all spans, so --max-spans has no use; select with --site, --rank or --from",
			o.format.name)
	}
	return nil
}

func (e export) toCollector(ctx context.Context, o *exportOptions, policy otlp.RetryPolicy) error {
	ui, err := settings.UI(o.ui)
	if err != nil && o.ui != "" {
		return err
	} else if err != nil {
		e.say("%v", err)
	}
	to, err := otlp.FromEnvironment(o.endpoint)
	if errors.Is(err, otlp.ErrNoEndpoint) {
		to, err = otlp.Local()
	}
	if err != nil {
		return err
	}
	e.warn(to.Warnings)
	sent, err := e.send(ctx, to, policy)
	if err != nil {
		return otlp.NotSent(sent.accepted, err)
	}
	e.say("sent %s to %s", text.Plural(sent.accepted, "span"), to)
	e.sayOverviews(sent.processesOf(e.inputs), ui)
	return nil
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

// origin is the start of the earliest process.
func (e export) origin() time.Time {
	return slices.MinFunc(e.inputs, func(a, b input) int { return a.Start.Compare(b.Start) }).Start
}

// checkMatch tells of a filter that has selected nothing. For a table that is an error, so that
// no empty one replaces an earlier one.
func (e export) checkMatch(choices *analysis.Choices) error {
	filter := &e.inputs[0].filter
	switch {
	case choices.Matched || filter.Everything():
	case e.whole:
		return errors.New(choices.NoMatch(filter.Asked()))
	default:
		e.say("warning: %s", choices.NoMatch(filter.Asked()))
	}
	return nil
}

// converter writes processes in another tool's format.
type converter interface {
	Process(*model.Process) model.Sink
	End(*model.Result, *model.Scope) // of the latest process
	Close() error
}

// convert passes the selected spans of each journal to a converter, and closes it.
func (e export) convert(ctx context.Context, to converter) error {
	var choices analysis.Choices
	read := func(ctx context.Context, in input, j *pipeline.Journal) (readResult, error) {
		sink := to.Process(j.Process)
		result, err := j.Read(ctx, func(s *model.Span) {
			selected := in.filter.Match(s)
			choices.Add(s, &in.filter, selected)
			if selected && !s.Kind.IsMarker() {
				sink(s)
			}
		})
		if err != nil {
			return readResult{}, err
		}
		to.End(result, in.filter.Asked())
		warnings := result.Warnings()
		if ending := result.Ending(); e.whole && ending != "" {
			warnings = append(warnings, ending)
		}
		return readResult{warnings: warnings}, nil
	}
	_, err := e.readEach(ctx, e.inputs, oneAtATime, read)
	if err == nil {
		err = e.checkMatch(&choices)
	}
	return cmp.Or(err, to.Close())
}
