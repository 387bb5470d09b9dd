package otlp

import (
	"testing"

	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
	service "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/protobuf/proto"
)

// The SDK's exporter reads these variables too, and they must change nothing in the encoding.
func TestEncodingMetricsConnectsToNothing(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0")
	t.Setenv("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", "delta")
	encoder, err := newMetricsEncoder()
	if err != nil {
		t.Fatal(err)
	}
	defer encoder.close()
	sum := metricdata.Sum[int64]{
		Temporality: metricdata.CumulativeTemporality,
		DataPoints:  []metricdata.DataPoint[int64]{{Value: 7}},
	}
	data, err := encoder.encode(&metricdata.ResourceMetrics{
		Resource:     resource.Empty(),
		ScopeMetrics: []metricdata.ScopeMetrics{{Metrics: []metricdata.Metrics{{Name: "n", Data: sum}}}},
	})
	var request service.ExportMetricsServiceRequest
	if err != nil || proto.Unmarshal(data, &request) != nil {
		t.Fatalf("got %q, %v", data, err)
	}
	got := request.ResourceMetrics[0].ScopeMetrics[0].Metrics[0].GetSum()
	if got.DataPoints[0].GetAsInt() != 7 || got.AggregationTemporality.String() != "AGGREGATION_TEMPORALITY_CUMULATIVE" {
		t.Errorf("got %v", got)
	}
	if state := encoder.conn.GetState(); state != connectivity.Idle {
		t.Errorf("the connection is %v", state)
	}
}
