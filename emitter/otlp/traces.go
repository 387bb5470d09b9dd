package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

var traces = signal{path: "/v1/traces", method: "/opentelemetry.proto.collector.trace.v1.TraceService/Export", toJSON: tracesToJSON}

type traceResponse = service.ExportTraceServiceResponse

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
