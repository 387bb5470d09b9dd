package otlp_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"omptel/emitter/otlp"
)

// OTLP's JSON differs from protobuf's: ids are hex, and enumerations are numbers.
func TestJSONLines(t *testing.T) {
	id := func(span byte) trace.SpanContext {
		return trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{0: 0xab, 15: 0xff}, SpanID: trace.SpanID{7: span}})
	}
	var out strings.Builder
	sender := otlp.JSONSender(t.Context(), &out)
	sender.Send(tracetest.SpanStubs{{
		Name: "two\nlines", SpanKind: trace.SpanKindInternal, StartTime: time.Unix(1, 5),
		SpanContext: id(1), Parent: id(2), Links: []sdk.Link{{SpanContext: id(3)}},
		Attributes: []attribute.KeyValue{attribute.Int64("bytes", 1<<53+1)},
	}}.Snapshots())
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
