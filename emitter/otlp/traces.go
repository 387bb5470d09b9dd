package otlp

import (
	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

var traces = &signal{
	name:        "TRACES",
	path:        "/v1/traces",
	method:      "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
	toJSON:      tracesToJSON,
	newResponse: func() proto.Message { return new(traceResponse) },

	webPage: "it answers with a web page, not with OTLP; " +
		"it may be Jaeger's UI, whose collector is on port 4318, or a login",
	notOTLP:       "its answer is not OTLP, so it seems to be no collector; Jaeger's is on port 4318",
	wrongPath:     "it takes no OTLP at that path; Jaeger does on port 4318",
	unimplemented: "it speaks gRPC but takes no OTLP; Jaeger does on port 4317",
}

type (
	traceRequest  = service.ExportTraceServiceRequest
	traceResponse = service.ExportTraceServiceResponse
)

func tracesToJSON(encoded []byte) ([]byte, error) {
	var request traceRequest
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
	return marshalJSON(&request)
}
