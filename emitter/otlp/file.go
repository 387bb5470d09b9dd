package otlp

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// JSONSender returns a sender that writes the specification's JSON lines, a batch to a line.
func JSONSender(ctx context.Context, out io.Writer) *Sender {
	return newSender(ctx, otlptrace.NewUnstarted(jsonClient{out}), nil, RetryPolicy{})
}

type jsonClient struct{ out io.Writer }

func (jsonClient) Start(context.Context) error { return nil }
func (jsonClient) Stop(context.Context) error  { return nil }

func (c jsonClient) UploadTraces(_ context.Context, batch []*pb.ResourceSpans) error {
	for _, resource := range batch {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				asHex(&span.TraceId, &span.SpanId, &span.ParentSpanId)
				for _, link := range span.Links {
					asHex(&link.TraceId, &link.SpanId)
				}
			}
		}
	}
	data, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(&pb.TracesData{ResourceSpans: batch})
	if err != nil {
		return err
	}
	// protojson varies its spacing on purpose.
	var line bytes.Buffer
	if err := json.Compact(&line, data); err != nil {
		return err
	}
	line.WriteByte('\n')
	_, err = line.WriteTo(c.out)
	return err
}

// asHex replaces ids by the bytes whose base64, which protojson writes, is the
// hex that OTLP wants.
func asHex(ids ...*[]byte) {
	for _, id := range ids {
		*id, _ = base64.StdEncoding.DecodeString(hex.EncodeToString(*id))
	}
}
