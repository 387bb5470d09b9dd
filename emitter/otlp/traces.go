package otlp

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

var traces = signal{path: "/v1/traces", method: "/opentelemetry.proto.collector.trace.v1.TraceService/Export", toJSON: tracesToJSON}

type traceResponse = service.ExportTraceServiceResponse

// encodeSpans makes a request of a batch, by the SDK's conversion.
func encodeSpans(batch []sdk.ReadOnlySpan) ([]byte, error) {
	var e spanEncoder
	err := otlptrace.NewUnstarted(&e).ExportSpans(context.Background(), batch)
	return e.request, err
}

// spanEncoder is an otlptrace.Client that keeps the request.
type spanEncoder struct{ request []byte }

func (*spanEncoder) Start(context.Context) error { return nil }
func (*spanEncoder) Stop(context.Context) error  { return nil }

func (e *spanEncoder) UploadTraces(_ context.Context, batch []*pb.ResourceSpans) (err error) {
	e.request, err = proto.Marshal(&service.ExportTraceServiceRequest{ResourceSpans: batch})
	return err
}

// tracesToJSON gives OTLP's JSON, which differs from protobuf's: ids are hex, and enumerations are numbers.
func tracesToJSON(encoded []byte) ([]byte, error) {
	var request service.ExportTraceServiceRequest
	if err := proto.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	for _, resource := range request.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				asHex(&span.TraceId, &span.SpanId, &span.ParentSpanId)
				for _, link := range span.Links {
					asHex(&link.TraceId, &link.SpanId)
				}
			}
		}
	}
	data, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(&request)
	if err != nil {
		return nil, err
	}
	// protojson varies its spacing on purpose.
	var line bytes.Buffer
	err = json.Compact(&line, data)
	return line.Bytes(), err
}

// asHex replaces ids by the bytes whose base64, which protojson writes, is the
// hex that OTLP wants.
func asHex(ids ...*[]byte) {
	for _, id := range ids {
		*id, _ = base64.StdEncoding.DecodeString(hex.EncodeToString(*id))
	}
}
