package otlp

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	otel "go.opentelemetry.io/otel/trace"
	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
)

func TestEncodingEqualsTheSDKs(t *testing.T) {
	type span = tracetest.SpanStub
	id := func(n byte) otel.SpanContext {
		return otel.NewSpanContext(otel.SpanContextConfig{TraceID: otel.TraceID{n, 1}, SpanID: otel.SpanID{7: n}, TraceFlags: otel.FlagsSampled})
	}
	state, _ := otel.ParseTraceState("a=b,c=d")
	with := func(list ...attribute.KeyValue) func(*span) { return func(s *span) { s.Attributes = list } }
	linked := func(link sdk.Link) func(*span) { return func(s *span) { s.Links = []sdk.Link{link, link} } }
	var lengths []attribute.KeyValue // around those at which a length takes another byte
	for n := range 20 {
		lengths = append(lengths, attribute.String("k", strings.Repeat("x", 112+n)), attribute.String("k", strings.Repeat("x", 16368+n)))
	}
	var e encoder
	for name, test := range map[string]struct {
		change  func(*span)
		unusual bool
	}{
		"a root":             {func(s *span) { s.Parent, s.Name = otel.SpanContext{}, "" }, false},
		"zero values":        {with(attribute.String("s", ""), attribute.Int("i", 0), attribute.Bool("b", false)), false},
		"other values":       {with(attribute.String("s", "µ"), attribute.Int64("i", math.MinInt64), attribute.Bool("b", true)), false},
		"long texts":         {with(lengths...), false},
		"a trace state":      {func(s *span) { s.SpanContext = s.SpanContext.WithTraceState(state) }, false},
		"links":              {linked(sdk.Link{SpanContext: id(3).WithTraceState(state), Attributes: lengths[:1]}), false},
		"a remote link":      {linked(sdk.Link{SpanContext: id(3).WithRemote(true)}), true},
		"a cut link":         {linked(sdk.Link{SpanContext: id(3), DroppedAttributeCount: 1}), true},
		"a remote parent":    {func(s *span) { s.Parent = s.Parent.WithRemote(true) }, true},
		"a list":             {with(attribute.StringSlice("l", []string{"a"})), true},
		"invalid UTF-8":      {with(attribute.String("s", "\xff")), true},
		"an error":           {func(s *span) { s.Status = sdk.Status{Code: codes.Error, Description: "why"} }, true},
		"an event":           {func(s *span) { s.Events = []sdk.Event{{Name: "e"}} }, true},
		"another kind":       {func(s *span) { s.SpanKind = otel.SpanKindClient }, true},
		"dropped attributes": {func(s *span) { s.DroppedAttributes = 2 }, true},
		"dropped links":      {func(s *span) { s.DroppedLinks = 2 }, true},
		"before 1970":        {func(s *span) { s.StartTime = time.Unix(-1, 0) }, true},
	} {
		plain := span{
			Name: "kernel", SpanKind: otel.SpanKindInternal, SpanContext: id(1), Parent: id(2), StartTime: time.Unix(1, 5), EndTime: time.Unix(2, 0),
			Resource: resource.NewWithAttributes("schema", attribute.String("host", "h")), InstrumentationScope: instrumentation.Scope{Name: "omptel"},
		}
		changed := plain
		test.change(&changed)
		batch := tracetest.SpanStubs{changed, plain, changed}.Snapshots()
		var got service.ExportTraceServiceRequest
		data, err := e.encode(batch)
		if err == nil {
			err = proto.Unmarshal(data, &got)
		}
		if diff := cmp.Diff(convert(batch), got.ResourceSpans, protocmp.Transform()); err != nil || diff != "" || e.unusual != test.unusual {
			t.Errorf("%s: error %v, left to the SDK %v, difference:\n%s", name, err, e.unusual, diff)
		}
	}
}
