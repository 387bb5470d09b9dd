package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	service "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	metricspb "go.opentelemetry.io/proto/otlp/metrics/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

const metricsEndpointIs = "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT="

// receiver keeps the last export of metrics that it accepts.
type receiver struct {
	service.UnimplementedMetricsServiceServer
	status  atomic.Int32 // unless 0, it answers with this; with -1 it never answers
	refused atomic.Int32
	// withoutHistograms refuses a whole request that has a histogram, as Prometheus 3.5 does by default.
	withoutHistograms bool

	mu      sync.Mutex
	last    *metricspb.ResourceMetrics
	exports int
}

func (r *receiver) Export(_ context.Context, request *service.ExportMetricsServiceRequest) (*service.ExportMetricsServiceResponse, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, export := range request.ResourceMetrics {
		// A request that the exit cancelled may be handled after the last one.
		r.exports++
		if r.last == nil || timeOf(export) > timeOf(r.last) {
			r.last = export
		}
	}
	return &service.ExportMetricsServiceResponse{}, nil
}

func timeOf(export *metricspb.ResourceMetrics) uint64 {
	return export.ScopeMetrics[0].Metrics[0].GetSum().DataPoints[0].TimeUnixNano
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	var export service.ExportMetricsServiceRequest
	switch status := r.status.Load(); {
	case status < 0:
		r.refused.Add(1)
		<-request.Context().Done()
	case status > 0:
		r.refused.Add(1)
		w.WriteHeader(int(status))
	case request.URL.Path != "/v1/metrics" || proto.Unmarshal(body, &export) != nil:
		http.NotFound(w, request)
	case r.withoutHistograms && bytes.Contains(body, []byte("omp.region.duration")):
		http.Error(w, "native histograms are disabled", http.StatusInternalServerError)
	default:
		_, _ = r.Export(request.Context(), &export)
	}
}

// url starts the receiver on loopback.
func (r *receiver) url(t *testing.T, protocol string) string {
	if protocol == "grpc" {
		listener, server := listen(t, "127.0.0.1:0"), grpc.NewServer()
		service.RegisterMetricsServiceServer(server, r)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		return "http://" + listener.Addr().String()
	}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	return server.URL + "/v1/metrics"
}

func (r *receiver) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.exports
}

func (r *receiver) metric(name string) *metricspb.Metric {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, scope := range r.last.GetScopeMetrics() {
		for _, m := range scope.Metrics {
			if m.Name == name {
				return m
			}
		}
	}
	return nil
}

// sum adds up the last values of a metric's series that have all the given attributes,
// written as key=value. Of a histogram it adds up the counts.
func (r *receiver) sum(name string, attributes ...string) (sum float64) {
	for _, p := range r.metric(name).GetSum().GetDataPoints() {
		if hasAll(p.Attributes, attributes) {
			sum += float64(p.GetAsInt()) + p.GetAsDouble()
		}
	}
	for _, p := range r.metric(name).GetExponentialHistogram().GetDataPoints() {
		if hasAll(p.Attributes, attributes) {
			sum += float64(p.Count)
		}
	}
	return sum
}

func hasAll(attributes []*commonpb.KeyValue, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(pair string) bool {
		return !slices.ContainsFunc(attributes, func(a *commonpb.KeyValue) bool {
			if number, is := a.Value.Value.(*commonpb.AnyValue_IntValue); is {
				return pair == fmt.Sprint(a.Key, "=", number.IntValue)
			}
			return pair == a.Key+"="+a.Value.GetStringValue()
		})
	})
}

func (r *receiver) exemplars() (all []*metricspb.Exemplar) {
	for _, p := range r.metric("omp.region.duration").GetExponentialHistogram().GetDataPoints() {
		all = append(all, p.Exemplars...)
	}
	return all
}
