package otlp

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	service "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"omptel/internal/text"
)

const prometheusHint = "Prometheus takes them at /api/v1/otlp/v1/metrics, if started with --web.enable-otlp-receiver"

var metrics = &signal{
	name:        "METRICS",
	path:        "/v1/metrics",
	method:      "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
	toJSON:      metricsToJSON,
	newResponse: func() proto.Message { return new(metricsResponse) },

	webPage:       "it answers with a web page, and takes no metrics; " + prometheusHint,
	notOTLP:       "its answer is not OTLP, so it seems to take no metrics; " + prometheusHint,
	wrongPath:     "it takes no metrics at that path; " + prometheusHint,
	unimplemented: "it speaks gRPC but takes no metrics; Jaeger takes none, and Prometheus only over HTTP",
}

type metricsResponse = service.ExportMetricsServiceResponse

// MetricsClient uploads metrics. It queues nothing, because the next cumulative
// values make up for any that were lost. It belongs to one goroutine at a time.
type MetricsClient struct {
	endpoint  *Endpoint
	transport transport
	encoder   *metricsEncoder
}

// MetricsClient is for an endpoint of MetricsFromEnvironment. The SDK may log the
// variables that it reads here, so its log must have been silenced.
func (e *Endpoint) MetricsClient() (*MetricsClient, error) {
	t, err := e.transport()
	if err != nil {
		return nil, fmt.Errorf("%s: %s", e, e.quote(err.Error()))
	}
	encoder, err := newMetricsEncoder()
	if err != nil {
		t.close()
		return nil, fmt.Errorf("%s: %s", e, e.quote(err.Error()))
	}
	return &MetricsClient{e, t, encoder}, nil
}

// Close ends the connections.
func (c *MetricsClient) Close() {
	c.transport.close()
	c.encoder.close()
}

// Upload returns an error unless the collector has accepted every data point.
// After a failure that may pass at once it tries again, up to the given number of attempts.
func (c *MetricsClient) Upload(ctx context.Context, data *metricdata.ResourceMetrics, attempts int) error {
	request, err := c.encoder.encode(data)
	if err != nil {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	for ; ; attempts-- {
		var response metricsResponse
		f := c.transport.upload(ctx, request, &response)
		if f == nil {
			return c.rejection(response.GetPartialSuccess())
		}
		if f.kind == badBatch {
			return refusal{fmt.Errorf("%s: %s", c.endpoint, f.message)}
		}
		retry := attempts > 1 && f.kind == temporary && f.message != noAnswer
		if !retry || !pause(ctx, max(f.wait, pauses.NextBackOff())) {
			return fmt.Errorf("%s: %s", c.endpoint, f.message)
		}
	}
}

type refusal struct{ error }

// IsRefusal reports whether the receiver has judged a request and taken none of it. It may take another.
func IsRefusal(err error) bool { return has[refusal](err) }

func (c *MetricsClient) rejection(partial *service.ExportMetricsPartialSuccess) error {
	if partial.GetRejectedDataPoints() <= 0 {
		return nil
	}
	points := text.Plural(int(partial.GetRejectedDataPoints()), "data point")
	return fmt.Errorf("%s %w %s: %s", c.endpoint, ErrRejected, points, c.endpoint.reason(partial.GetErrorMessage()))
}

// pause reports whether ctx outlasts the wait. It does not begin one that is too long for that.
func pause(ctx context.Context, wait time.Duration) bool {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) < wait {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
