package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"omptel/correlate"
	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/output/perfetto"
	"omptel/internal/output/pprof"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// asRecorded stands for the span limit that the traced process had.
const asRecorded = -1

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export PATH...",
		Short: "Send a trace to Jaeger, or write it in another format",
		Long: "Send a trace by OTLP to --endpoint, OTEL_EXPORTER_OTLP_ENDPOINT, or else localhost.\n" +
			"The spans are those that live export sends, so sending them again adds no duplicates.\n" +
			"The status is 2 unless the collector accepted all of them.",
		Args: oneOrMore,
	}
	var sel selection
	sel.filterFlags(cmd)
	format, output := formatFlag(cmd, "otlp", "otlp-json", "perfetto", "pprof"), outputFlag(cmd)
	endpoint := cmd.Flags().String("endpoint", "", "the collector's `URL`, such as http://localhost:4318")
	maxSpans := cmd.Flags().Uint32("max-spans", 0, "at most `N` detailed spans for each process; 0 is all (default: OMPTEL_MAX_SPANS)")
	timeout := cmd.Flags().Duration("timeout", 30*time.Second, "give up when a batch has not been accepted for this `TIME`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		limit := int(*maxSpans)
		if !cmd.Flags().Changed("max-spans") {
			limit = a.maxSpansFromEnvironment()
		}
		switch {
		case format.value == "otlp" && *output != "":
			return errors.New("-o needs a format that is a file, such as --format otlp-json")
		case format.value != "otlp" && *endpoint != "":
			return fmt.Errorf("--format %s writes a file, so --endpoint has no use", format.value)
		}
		inputs, _, err := a.inputs(&sel, paths...)
		if err != nil {
			return err
		}
		if format.value == "otlp" {
			to, err := otlp.FromEnvironment(*endpoint)
			if errors.Is(err, otlp.ErrNoEndpoint) {
				to, err = otlp.Local()
			}
			if err != nil {
				return err
			}
			return a.send(cmd.Context(), to, *timeout, inputs, limit)
		}
		return a.write(*output, func(w io.Writer) error {
			switch format.value {
			case "perfetto":
				return a.convert(cmd.Context(), inputs, perfetto.New(w, int(*maxSpans)))
			case "pprof":
				if *output == "" && terminalWidth(a.stdout) > 0 {
					return errors.New("a profile is binary; name a file with -o")
				}
				return a.convert(cmd.Context(), inputs, pprof.New(w))
			}
			_, err := a.emit(otlp.JSONSender(cmd.Context(), w), inputs, limit)
			return err
		})
	}
	return cmd
}

func (a *app) maxSpansFromEnvironment() int {
	value := strings.TrimSpace(os.Getenv("OMPTEL_MAX_SPANS"))
	n, err := text.ParseCount(value)
	if err == nil {
		return int(n)
	}
	if value != "" {
		a.say("OMPTEL_MAX_SPANS=%s is not a count; using the limit that the run had", value)
	}
	return asRecorded
}

// flushTimeout reads OMPTEL_FLUSH_TIMEOUT. The library has warned of a bad value.
func flushTimeout() time.Duration {
	value := strings.ToLower(strings.Join(strings.Fields(os.Getenv("OMPTEL_FLUSH_TIMEOUT")), ""))
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	timeout, err := time.ParseDuration(strings.NewReplacer("sec", "s", "min", "m").Replace(value))
	if err != nil {
		return 5 * time.Second
	}
	return timeout
}

func (a *app) send(ctx context.Context, to *otlp.Endpoint, timeout time.Duration, inputs []input, maxSpans int) error {
	now := make(chan struct{})
	close(now)
	sender, err := to.Sender(ctx, otlp.Patience{Hurry: now, Timeout: timeout})
	if err != nil {
		return err
	}
	accepted, err := a.emit(sender, inputs, maxSpans)
	if err != nil {
		return otlp.NotSent(accepted, err)
	}
	a.say("sent %s to %s", text.Plural(accepted, "span"), to)
	return nil
}

// emit passes journals to a sender, and closes it.
func (a *app) emit(sender *otlp.Sender, inputs []input, maxSpans int) (accepted int, err error) {
	omitted, unsampled := 0, 0
	_, err = a.read(sender.Context(), inputs, reading{work: func(ctx context.Context, in input, p *pipeline.Process) (func(), error) {
		options := emitter.Options{MaxSpans: maxSpans, Filter: in.filter}
		if maxSpans == asRecorded {
			recorded, _ := p.File.Facts.Number("max_spans")
			options.MaxSpans = int(recorded)
		}
		e := emitter.New(p, options, sender.Send)
		if !e.Sampled() {
			unsampled++
			return nil, nil
		}
		if err := p.Read(ctx, e.Add); err != nil {
			return nil, err
		}
		omitted += e.Finish()
		return nil, nil
	}})
	accepted, sendErr := sender.Close()
	if err = cmp.Or(sendErr, err); err == nil && omitted > 0 {
		a.say("the span limit left out %s; the summaries are exact, and --max-spans 0 sends all", text.Plural(omitted, "span"))
	}
	if unsampled > 0 {
		a.say("TRACEPARENT or OTEL_TRACES_SAMPLER left out %s; OTEL_TRACES_SAMPLER=always_on sends all", text.Plural(unsampled, "process"))
	}
	return accepted, err
}

// converter writes processes in another tool's format.
type converter interface {
	Process(*pipeline.Process) pipeline.Sink
	Close() error
}

func (a *app) convert(ctx context.Context, inputs []input, to converter) error {
	_, err := a.read(ctx, inputs, reading{work: func(ctx context.Context, in input, p *pipeline.Process) (func(), error) {
		sink := to.Process(p)
		return nil, p.Read(ctx, func(s *correlate.Span, place *pipeline.Place) {
			if !s.Kind.IsMarker() && in.filter.Match(s, place) {
				sink(s, place)
			}
		})
	}})
	return cmp.Or(err, to.Close())
}
