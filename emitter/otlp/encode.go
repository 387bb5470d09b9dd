package otlp

import (
	"context"
	"slices"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"
	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The SDK's conversion makes four objects for each attribute, which costs the traced
// program more than recording does. So it converts only the resource, the scope and the
// unusual spans, and plain spans are written straight in protobuf's encoding.
// TestEncodingEqualsTheSDKs holds the two ways equal.

// The numbers of the fields, from OTLP's trace.proto and common.proto.
const (
	scopeSpans = 2

	fieldTraceID, fieldSpanID, fieldTraceState = 1, 2, 3 // of a span, and of a link

	spanParentID, spanName, spanKind, spanStart, spanEnd = 4, 5, 6, 7, 8
	spanAttributes, spanLinks, spanStatus, spanFlags     = 9, 13, 15, 16
	linkAttributes, linkFlags                            = 4, 6

	attributeKey, attributeValue   = 1, 2
	valueText, valueBool, valueInt = 1, 2, 3
)

// encoder makes requests of batches. The zero value is ready.
type encoder struct {
	data    []byte // the spans so far
	unusual bool   // the last of them has something that only the SDK's conversion knows
}

// encode takes spans that share their resource and their scope.
func (e *encoder) encode(batch []sdk.ReadOnlySpan) ([]byte, error) {
	if len(batch) == 0 {
		return nil, nil
	}
	e.data = e.data[:0]
	for i, s := range batch {
		start := len(e.data)
		if e.span(s); e.unusual {
			var err error
			only := &pb.ScopeSpans{Spans: convert(batch[i : i+1])[0].ScopeSpans[0].Spans}
			if e.data, err = (proto.MarshalOptions{}).MarshalAppend(e.data[:start], only); err != nil {
				return nil, err
			}
		}
	}
	// Protobuf writes a message's unknown fields as they are.
	request := &service.ExportTraceServiceRequest{ResourceSpans: convert(batch[:1])}
	scope := request.ResourceSpans[0].ScopeSpans[0]
	scope.Spans = nil
	scope.ProtoReflect().SetUnknown(e.data)
	return proto.Marshal(request)
}

func (e *encoder) span(s sdk.ReadOnlySpan) {
	own, parent := s.SpanContext(), s.Parent()
	start, end := s.StartTime().UnixNano(), s.EndTime().UnixNano()
	e.unusual = s.SpanKind() != otel.SpanKindInternal || s.Status() != sdk.Status{} || len(s.Events()) > 0 ||
		s.DroppedAttributes()+s.DroppedEvents()+s.DroppedLinks() > 0 || start <= 0 || end <= 0 || parent.IsRemote()
	at := e.open(scopeSpans)
	e.ids(own)
	if id := parent.SpanID(); id.IsValid() {
		e.bytes(spanParentID, id[:])
	}
	e.text(spanName, s.Name())
	e.number(spanKind, uint64(pb.Span_SPAN_KIND_INTERNAL))
	e.data = protowire.AppendFixed64(protowire.AppendTag(e.data, spanStart, protowire.Fixed64Type), uint64(start))
	e.data = protowire.AppendFixed64(protowire.AppendTag(e.data, spanEnd, protowire.Fixed64Type), uint64(end))
	e.attributes(spanAttributes, s.Attributes())
	for _, link := range s.Links() {
		e.unusual = e.unusual || link.DroppedAttributeCount > 0 || link.SpanContext.IsRemote()
		at := e.open(spanLinks)
		e.ids(link.SpanContext)
		e.attributes(linkAttributes, link.Attributes)
		e.flags(linkFlags, link.SpanContext)
		e.close(at)
	}
	e.bytes(spanStatus, nil)
	e.flags(spanFlags, own)
	e.close(at)
}

func (e *encoder) ids(of otel.SpanContext) {
	trace, span := of.TraceID(), of.SpanID()
	e.bytes(fieldTraceID, trace[:])
	e.bytes(fieldSpanID, span[:])
	if state := of.TraceState(); state.Len() > 0 {
		e.text(fieldTraceState, state.String())
	}
}

func (e *encoder) flags(field protowire.Number, of otel.SpanContext) {
	flags := uint32(of.TraceFlags()) | uint32(pb.SpanFlags_SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK)
	e.data = protowire.AppendFixed32(protowire.AppendTag(e.data, field, protowire.Fixed32Type), flags)
}

func (e *encoder) attributes(field protowire.Number, list []attribute.KeyValue) {
	for i := range list {
		a := &list[i]
		pair := e.open(field)
		e.text(attributeKey, string(a.Key))
		value := e.open(attributeValue)
		switch a.Value.Type() {
		case attribute.STRING:
			e.text(valueText, a.Value.AsString())
		case attribute.BOOL:
			e.number(valueBool, protowire.EncodeBool(a.Value.AsBool()))
		case attribute.INT64:
			e.number(valueInt, uint64(a.Value.AsInt64()))
		default:
			e.unusual = true
		}
		e.close(value)
		e.close(pair)
	}
}

func (e *encoder) text(field protowire.Number, value string) {
	e.unusual = e.unusual || !utf8.ValidString(value)
	e.data = protowire.AppendString(protowire.AppendTag(e.data, field, protowire.BytesType), value)
}

func (e *encoder) bytes(field protowire.Number, value []byte) {
	e.data = protowire.AppendBytes(protowire.AppendTag(e.data, field, protowire.BytesType), value)
}

func (e *encoder) number(field protowire.Number, value uint64) {
	e.data = protowire.AppendVarint(protowire.AppendTag(e.data, field, protowire.VarintType), value)
}

// open begins a nested message, with one byte for its length, and returns where its content begins.
func (e *encoder) open(field protowire.Number) (at int) {
	e.data = append(protowire.AppendTag(e.data, field, protowire.BytesType), 0)
	return len(e.data)
}

// close writes the length of a nested message, and makes room if that takes more than a byte.
func (e *encoder) close(at int) {
	length := uint64(len(e.data) - at)
	if more := protowire.SizeVarint(length) - 1; more > 0 {
		var room [8]byte
		e.data = slices.Insert(e.data, at, room[:more]...)
	}
	protowire.AppendVarint(e.data[:at-1], length)
}

// convert is the SDK's conversion, which only its exporter offers.
func convert(batch []sdk.ReadOnlySpan) []*pb.ResourceSpans {
	var c catcher
	_ = otlptrace.NewUnstarted(&c).ExportSpans(context.Background(), batch) // only the client could fail
	return c.spans
}

// catcher is an otlptrace.Client that keeps what it is given.
type catcher struct{ spans []*pb.ResourceSpans }

func (*catcher) Start(context.Context) error { return nil }
func (*catcher) Stop(context.Context) error  { return nil }

func (c *catcher) UploadTraces(_ context.Context, spans []*pb.ResourceSpans) error {
	c.spans = spans
	return nil
}
