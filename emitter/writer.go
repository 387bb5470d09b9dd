package emitter

import (
	"context"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-logr/logr"
	global "go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"omptel/emitter/otlp"
	"omptel/internal/model"
	"omptel/internal/text"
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

// writer makes OTLP's spans from drafts, and collects them in batches. The SDK supplies the sampler, the limits and
// the resource. Its own spans would take four times as long to make and convert, which the program's exit waits for.
type writer struct {
	ids      *ids
	origin   int64 // in Unix nanoseconds
	resource *resourcepb.Resource
	limits   sdk.SpanLimits
	out      *outlet

	spans   []*pb.Span
	regions []sentRegion
	size    int
	known   map[model.Attribute][]byte // the attributes that recent spans had
	scratch []byte
}

// SilenceSDK keeps the SDK's log, which quotes variables as they are, off stderr.
var SilenceSDK = sync.OnceFunc(func() {
	global.SetLogger(logr.Discard())
	global.SetErrorHandler(global.ErrorHandlerFunc(func(error) {}))
})

func newWriter(ids *ids, origin time.Time, res *resource.Resource, out *outlet) *writer {
	SilenceSDK()
	return &writer{
		ids: ids, origin: origin.UnixNano(), limits: sdk.NewSpanLimits(), out: out,
		resource: &resourcepb.Resource{Attributes: fromSDK(res.Attributes())},
		known:    map[model.Attribute][]byte{},
	}
}

// isSampled asks the sampler that OTEL_TRACES_SAMPLER names about the process.
// All of its traces share the answer, because they link to each other.
func isSampled(g *ids) bool {
	SilenceSDK()
	ctx := otel.ContextWithSpanContext(context.Background(), g.caller)
	_, probe := sdk.NewTracerProvider(sdk.WithIDGenerator(processIDs{g})).Tracer("omptel").Start(ctx, "")
	defer probe.End()
	return probe.SpanContext().IsSampled()
}

// processIDs gives the SDK those of the process's own span.
type processIDs struct{ *ids }

func (p processIDs) NewIDs(context.Context) (otel.TraceID, otel.SpanID) {
	return p.overview, p.span(idProcess)
}

func (p processIDs) NewSpanID(context.Context, otel.TraceID) otel.SpanID { return p.span(idProcess) }

// spanWithIDs is one allocation.
type spanWithIDs struct {
	pb.Span
	trace      otel.TraceID
	id, parent otel.SpanID
}

func flagsOf(other otel.SpanContext) uint32 {
	flags := uint32(otel.FlagsSampled) | uint32(pb.SpanFlags_SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK)
	if other.IsRemote() {
		flags |= uint32(pb.SpanFlags_SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK)
	}
	return flags
}

func (w *writer) write(d *draft) {
	if !w.out.wantsNext() {
		return
	}
	s := &spanWithIDs{trace: d.trace, id: w.ids.span(d.id), parent: d.parent.SpanID()}
	s.TraceId, s.SpanId, s.Name, s.Kind = s.trace[:], s.id[:], d.name, pb.Span_SPAN_KIND_INTERNAL
	s.Flags, s.TraceState = flagsOf(d.parent), d.parent.TraceState().String()
	if d.parent.IsValid() {
		s.ParentSpanId = s.parent[:]
	}
	// Jaeger warns of a span that takes no time.
	s.StartTimeUnixNano, s.EndTimeUnixNano = uint64(w.origin+d.start), uint64(w.origin+max(d.end, d.start+1))
	s.Status = unset
	if d.problem != "" {
		s.Status = &pb.Status{Code: pb.Status_STATUS_CODE_ERROR, Message: d.problem}
	}
	w.addAttributes(&s.Span, d.attributes)
	w.addLinks(&s.Span, d.links)
	w.spans = append(w.spans, &s.Span)
	if d.region.Key != nil {
		w.regions = append(w.regions, sentRegion{d.region, s.trace, s.id})
	}
	w.size += 64 + len(d.name) + 64*len(d.links)
	if w.size >= batchBytes {
		w.flush()
	}
}

var unset = new(pb.Status)

// within cuts a list to one of the SDK's limits, of which a negative one is none.
func within[T any](list []T, limit int) (kept []T, dropped uint32) {
	if limit < 0 || len(list) <= limit {
		return list, 0
	}
	return list[:limit], uint32(len(list) - limit)
}

// addAttributes gives a span its attributes already marshalled, since most are those of earlier spans, and
// marshalling them again was half of an export's time. Protobuf reads joined messages as one.
func (w *writer) addAttributes(s *pb.Span, attributes model.Attributes) {
	attributes, s.DroppedAttributesCount = within(attributes, w.limits.AttributeCountLimit)
	w.scratch = w.scratch[:0]
	for _, a := range attributes {
		w.scratch = append(w.scratch, w.marshalled(a)...)
	}
	s.ProtoReflect().SetUnknown(slices.Clone(w.scratch))
	w.size += len(w.scratch)
}

// marshalled is a span that has only this attribute.
func (w *writer) marshalled(a model.Attribute) []byte {
	const most = 1 << 12
	if data, ok := w.known[a]; ok {
		return data
	}
	if len(w.known) >= most {
		clear(w.known)
	}
	sent := a
	if limit := w.limits.AttributeValueLengthLimit; limit >= 0 && utf8.RuneCountInString(a.Text) > limit {
		sent.Text = string([]rune(a.Text)[:limit])
	}
	sent.Text = text.Valid(sent.Text) // only text that is not UTF-8 could fail
	pair := &common.KeyValue{Key: a.Key, Value: anyValue(valueOf(sent))}
	w.known[a], _ = proto.Marshal(&pb.Span{Attributes: []*common.KeyValue{pair}})
	return w.known[a]
}

func (w *writer) addLinks(s *pb.Span, links []otel.Link) {
	links, s.DroppedLinksCount = within(links, w.limits.LinkCountLimit)
	for _, link := range links {
		trace, id := link.SpanContext.TraceID(), link.SpanContext.SpanID()
		s.Links = append(s.Links, &pb.Span_Link{
			TraceId: trace[:], SpanId: id[:], Flags: flagsOf(link.SpanContext), Attributes: fromSDK(link.Attributes),
		})
	}
}

func fromSDK(attributes []attribute.KeyValue) (pairs []*common.KeyValue) {
	for _, a := range attributes {
		pairs = append(pairs, &common.KeyValue{Key: string(a.Key), Value: anyValue(a.Value)})
	}
	return pairs
}

// anyValue takes the types that omptel's attributes have.
func anyValue(v attribute.Value) *common.AnyValue {
	switch v.Type() {
	case attribute.BOOL:
		return &common.AnyValue{Value: &common.AnyValue_BoolValue{BoolValue: v.AsBool()}}
	case attribute.INT64:
		return &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: v.AsInt64()}}
	case attribute.STRINGSLICE:
		list := new(common.ArrayValue)
		for _, text := range v.AsStringSlice() {
			list.Values = append(list.Values, anyValue(attribute.StringValue(text)))
		}
		return &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: list}}
	}
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: v.AsString()}}
}

func (w *writer) flush() {
	if len(w.spans) == 0 {
		return
	}
	scope := &pb.ScopeSpans{Scope: &common.InstrumentationScope{Name: "omptel", Version: version.Version}, Spans: w.spans}
	spans := &pb.ResourceSpans{Resource: w.resource, ScopeSpans: []*pb.ScopeSpans{scope}}
	w.out.send(otlp.Batch{Spans: spans, Note: w.regions})
	w.spans, w.regions, w.size = nil, nil, 0
}
