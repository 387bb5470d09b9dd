package otlp

import (
	"context"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	service "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
)

// metricsEncoder makes requests by the SDK's conversion, which the SDK offers only inside its exporters.
// So it has such an exporter, whose calls an interceptor takes before gRPC would connect to anything.
type metricsEncoder struct {
	exporter *otlpmetricgrpc.Exporter
	conn     *grpc.ClientConn
	request  []byte // of the call under way
}

func newMetricsEncoder() (*metricsEncoder, error) {
	e := new(metricsEncoder)
	var err error
	e.conn, err = grpc.NewClient("passthrough:///encoder",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithUnaryInterceptor(e.keepRequest))
	if err != nil {
		return nil, err
	}
	e.exporter, err = otlpmetricgrpc.New(context.Background(), otlpmetricgrpc.WithGRPCConn(e.conn))
	if err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

// keepRequest is a grpc.UnaryClientInterceptor that passes no call on.
func (e *metricsEncoder) keepRequest(
	_ context.Context, _ string, request, _ any, _ *grpc.ClientConn, _ grpc.UnaryInvoker, _ ...grpc.CallOption,
) (err error) {
	e.request, err = proto.Marshal(request.(proto.Message))
	return err
}

// encode returns a request in protobuf's encoding. It never waits, so it takes no context.
func (e *metricsEncoder) encode(data *metricdata.ResourceMetrics) ([]byte, error) {
	err := e.exporter.Export(context.Background(), data)
	request := e.request
	e.request = nil
	return request, err
}

func (e *metricsEncoder) close() { _ = e.conn.Close() }

func metricsToJSON(encoded []byte) ([]byte, error) {
	var request service.ExportMetricsServiceRequest
	if err := proto.Unmarshal(encoded, &request); err != nil {
		return nil, err
	}
	for _, resource := range request.ResourceMetrics {
		for _, scope := range resource.ScopeMetrics {
			for _, metric := range scope.Metrics {
				for _, point := range metric.GetExponentialHistogram().GetDataPoints() {
					for _, exemplar := range point.Exemplars {
						asHex(&exemplar.TraceId, &exemplar.SpanId)
					}
				}
			}
		}
	}
	return marshalJSON(&request)
}
