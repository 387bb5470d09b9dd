package otlp_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"

	"omptel/emitter/otlp"
)

// OTLP's JSON differs from protobuf's: ids are hex, and enumerations are numbers.
func TestJSONLines(t *testing.T) {
	trace, id := []byte{0: 0xab, 15: 0xff}, func(span byte) []byte { return []byte{7: span} }
	var out strings.Builder
	sender := otlp.JSONSender(t.Context(), &out)
	first := spansNamed("a")
	first.Spans.ScopeSpans[0].Spans[0] = &pb.Span{
		Name: "two\nlines", Kind: pb.Span_SPAN_KIND_INTERNAL, StartTimeUnixNano: 1e9 + 5,
		TraceId: trace, SpanId: id(1), ParentSpanId: id(2), Links: []*pb.Span_Link{{TraceId: trace, SpanId: id(3)}},
		Attributes: []*common.KeyValue{{Key: "bytes", Value: &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: 1<<53 + 1}}}},
	}
	sender.Send(first)
	sender.Send(spansNamed("ab"))
	if accepted, err := sender.Close(); accepted != 3 || err != nil {
		t.Fatalf("got %d, %v; want 3 spans", accepted, err)
	}
	lines := strings.Split(out.String(), "\n")
	if len(lines) != 3 || !json.Valid([]byte(lines[0])) || !json.Valid([]byte(lines[1])) || lines[2] != "" {
		t.Fatalf("want a line of JSON for each of two batches, got:\n%s", &out)
	}
	for _, want := range []string{
		`"traceId":"ab0000000000000000000000000000ff","spanId":"0000000000000001"`,
		`"parentSpanId":"0000000000000002"`,
		`"links":[{"traceId":"ab0000000000000000000000000000ff","spanId":"0000000000000003"`,
		`"name":"two\nlines"`, `"kind":1`, `"startTimeUnixNano":"1000000005"`, `"intValue":"9007199254740993"`,
	} {
		if !strings.Contains(lines[0], want) {
			t.Errorf("%s is not in %s", want, lines[0])
		}
	}
}

func TestFailedWriteStopsTheSender(t *testing.T) {
	full := errors.New("the disk is full")
	reader, writer := io.Pipe()
	reader.CloseWithError(full)
	sender := otlp.JSONSender(t.Context(), writer)
	sender.Send(spansNamed("a"))
	sender.Send(spansNamed("b"))
	if accepted, err := sender.Close(); accepted != 0 || !errors.Is(err, full) {
		t.Errorf("got %d, %v; want 0, %v", accepted, err, full)
	}
}
