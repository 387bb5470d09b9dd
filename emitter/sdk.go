package emitter

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	global "go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/model"
	"omptel/internal/version"
)

// Jaeger loses a request over 4 MiB whole.
const batchBytes = 3 << 19

// draft is a span with everything decided.
type draft struct {
	name       string
	trace      otel.TraceID
	id         uint64
	parent     otel.SpanContext
	start, end int64
	attributes model.Attributes
	links      []otel.Link
	problem    string
	region     Region // zero unless the span is a region whose time is known
}

// writer makes the SDK's spans from drafts and collects them in batches. It is
// the SDK's IDGenerator and SpanProcessor: the batch processor either drops
// spans or blocks without a deadline.
type writer struct {
	ids      *ids
	origin   time.Time
	resource *resource.Resource
	tracer   otel.Tracer
	out      *outlet
	current  *draft
	batch    []sdk.ReadOnlySpan
	size     int
	scratch  []attribute.KeyValue // for the next draft: the SDK copies attributes
}

// SilenceSDK keeps the SDK's log, which quotes variables as they are, off stderr.
var SilenceSDK = sync.OnceFunc(func() {
	global.SetLogger(logr.Discard())
	global.SetErrorHandler(global.ErrorHandlerFunc(func(error) {}))
})

func newWriter(ids *ids, origin time.Time, res *resource.Resource, out *outlet) *writer {
	SilenceSDK()
	w := &writer{ids: ids, origin: origin, resource: res, out: out}
	provider := sdk.NewTracerProvider(
		sdk.WithIDGenerator(w), sdk.WithSpanProcessor(w), sdk.WithSampler(sdk.AlwaysSample()))
	w.tracer = provider.Tracer("omptel", otel.WithInstrumentationVersion(version.Version))
	return w
}

// sampled asks the sampler that OTEL_TRACES_SAMPLER names about the process.
// All of its traces share the answer, because they link to each other.
func (w *writer) sampled() bool {
	w.current = &draft{trace: w.ids.overview, id: idProcess}
	ctx := otel.ContextWithSpanContext(context.Background(), w.ids.caller)
	_, probe := sdk.NewTracerProvider(sdk.WithIDGenerator(w)).Tracer("omptel").Start(ctx, "")
	defer probe.End()
	return probe.SpanContext().IsSampled()
}

func (w *writer) write(d *draft) {
	if !w.out.wantsNext() {
		return
	}
	w.current = d
	ctx := otel.ContextWithSpanContext(context.Background(), d.parent)
	_, span := w.tracer.Start(ctx, d.name, otel.WithTimestamp(w.origin.Add(time.Duration(d.start))))
	w.scratch = AppendKeyValues(w.scratch[:0], d.attributes)
	span.SetAttributes(w.scratch...)
	for _, link := range d.links {
		span.AddLink(link)
	}
	if d.problem != "" {
		span.SetStatus(codes.Error, d.problem)
	}
	// Jaeger warns of a span that takes no time.
	span.End(otel.WithTimestamp(w.origin.Add(time.Duration(max(d.end, d.start+1)))))

	w.size += 64 + len(d.name) + 64*len(d.links)
	for _, a := range d.attributes {
		w.size += 12 + len(a.Key) + len(a.Text)
	}
	if w.size >= batchBytes {
		w.flush()
	}
}

// AppendKeyValues appends attributes in the SDK's form.
func AppendKeyValues(list []attribute.KeyValue, attributes model.Attributes) []attribute.KeyValue {
	for _, a := range attributes {
		switch a.Type {
		case model.TextAttribute:
			list = append(list, attribute.String(a.Key, a.Text))
		case model.NumberAttribute:
			list = append(list, attribute.Int64(a.Key, a.Number))
		case model.FlagAttribute:
			list = append(list, attribute.Bool(a.Key, true))
		}
	}
	return list
}

func (w *writer) flush() {
	if len(w.batch) > 0 {
		w.out.send(w.batch)
		w.batch, w.size = nil, 0
	}
}

func (w *writer) NewIDs(context.Context) (otel.TraceID, otel.SpanID) {
	return w.current.trace, w.ids.span(w.current.id)
}

func (w *writer) NewSpanID(context.Context, otel.TraceID) otel.SpanID {
	return w.ids.span(w.current.id)
}

func (w *writer) OnEnd(s sdk.ReadOnlySpan) {
	w.batch = append(w.batch, storedSpan{s, w.resource, w.current.region})
}

func (*writer) OnStart(context.Context, sdk.ReadWriteSpan) {}
func (*writer) ForceFlush(context.Context) error           { return nil }
func (*writer) Shutdown(context.Context) error             { return nil }

// storedSpan has the journal's resource. The SDK would mix the exporting process's into it.
type storedSpan struct {
	sdk.ReadOnlySpan
	resource *resource.Resource
	region   Region
}

func (s storedSpan) Resource() *resource.Resource { return s.resource }
