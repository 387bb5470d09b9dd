package metrics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"

	"omptel/emitter"
	"omptel/emitter/otlp"
)

// firstExport comes before the first interval is over. A wrong endpoint is then
// told of at once, and the exit of a short run knows whether to wait for the receiver.
const firstExport = time.Second

// Exporter sends a meter's values through the SDK's periodic reader, which has its
// own goroutine. Finish, SendExemplars and Close belong to one other, in that order.
type Exporter struct {
	meter    *Meter
	client   *otlp.MetricsClient
	resource *resource.Resource
	reader   *sdk.PeriodicReader
	first    *time.Timer
	receiver receiver
	warn     func(string)
	lastTook time.Duration // the export of Finish
	// refusedHistogram says that the receiver has taken an export only without it.
	refusedHistogram atomic.Bool
}

// Start begins to export. It warns of the first failure, and goes on trying.
func Start(config *Config, meter *Meter, warn func(string)) (*Exporter, error) {
	emitter.SilenceSDK()
	client, err := config.MetricsClient()
	if err != nil {
		return nil, err
	}
	e := &Exporter{meter: meter, client: client, resource: newResource(meter.process), warn: warn}
	hooks := sdkHooks{e}
	e.reader = sdk.NewPeriodicReader(hooks,
		sdk.WithProducer(hooks), sdk.WithInterval(config.Interval), sdk.WithTimeout(config.Timeout))
	sdk.NewMeterProvider(sdk.WithReader(e.reader)) // a reader collects only once it has one
	e.first = time.AfterFunc(firstExport, func() {
		if config.Interval > firstExport {
			_ = e.reader.ForceFlush(context.Background()) // Export has warned
		}
	})
	return e, nil
}

// lastExport marks the context of the export at the exit.
type lastExport struct{}

// Finish stops the periodic exports, sends the last values, and reports whether they
// were accepted. If not, the user has been told why. ctx is the longest that it may take.
func (e *Exporter) Finish(ctx context.Context) (sent bool) {
	e.first.Stop()
	if patience, limited := e.receiver.patienceAtExit(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	began := time.Now()
	alreadyOver := context.Cause(ctx)
	err := cmp.Or(alreadyOver, e.reader.Shutdown(context.WithValue(ctx, lastExport{}, true)))
	e.lastTook = time.Since(began)
	if err != nil && !e.receiver.isKnownToUser() {
		e.warn(fmt.Sprintf("the last metrics were not sent: %v", err))
	}
	return err == nil
}

// SendExemplars sends the last values again if spans have been accepted since. Most
// spans of a short run are sent at its exit, and Finish must not wait for their collector.
// Exemplars are not worth a second wait for a slow receiver.
func (e *Exporter) SendExemplars(ctx context.Context) {
	if e.lastTook < patienceWithStranger/2 && !e.refusedHistogram.Load() && e.meter.hasCandidates() {
		ctx, cancel := context.WithTimeout(ctx, patienceWithStranger)
		defer cancel()
		data := &metricdata.ResourceMetrics{Resource: e.resource, ScopeMetrics: e.meter.collect()}
		_ = e.client.Upload(ctx, data, 1) // a failure needs no word, since the values have arrived
	}
}

// upload sends the other metrics by themselves to a receiver that refuses them all for the histogram's
// sake, as Prometheus does without native histograms. Each export tries the whole first, since that may change.
func (e *Exporter) upload(ctx context.Context, data *metricdata.ResourceMetrics, attempts int) error {
	err := e.client.Upload(ctx, data, attempts)
	if !otlp.IsRefusal(err) {
		return err
	}
	rest, hadHistogram := withoutHistograms(data)
	if !hadHistogram || e.client.Upload(ctx, rest, attempts) != nil {
		return err
	}
	if !e.refusedHistogram.Swap(true) {
		e.warn(fmt.Sprintf("the metrics were sent without the histogram of region times, which was refused: %v; "+
			"Prometheus before 3.9 takes it with --enable-feature=native-histograms", err))
	}
	return nil
}

func withoutHistograms(data *metricdata.ResourceMetrics) (rest *metricdata.ResourceMetrics, hadAny bool) {
	rest = &metricdata.ResourceMetrics{Resource: data.Resource}
	for _, scope := range data.ScopeMetrics {
		others := slices.DeleteFunc(slices.Clone(scope.Metrics), func(m metricdata.Metrics) bool {
			_, is := m.Data.(metricdata.ExponentialHistogram[float64])
			return is
		})
		hadAny = hadAny || len(others) < len(scope.Metrics)
		rest.ScopeMetrics = append(rest.ScopeMetrics, metricdata.ScopeMetrics{Scope: scope.Scope, Metrics: others})
	}
	return rest, hadAny
}

// Close ends the connections.
func (e *Exporter) Close() { e.client.Close() }

// sdkHooks is the periodic reader's Producer and Exporter.
type sdkHooks struct{ *Exporter }

func (h sdkHooks) Produce(context.Context) (values []metricdata.ScopeMetrics, err error) {
	defer h.survive(&err)
	return h.meter.collect(), nil
}

func (h sdkHooks) Export(ctx context.Context, data *metricdata.ResourceMetrics) (err error) {
	defer h.survive(&err)
	data.Resource = h.resource // the SDK's own is made from the environment
	err = h.upload(ctx, data, h.receiver.begin())
	// The exit cancels an export that is under way, which says nothing about the receiver.
	if ctx.Value(lastExport{}) != nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	h.note(err)
	return err
}

func (h sdkHooks) note(err error) {
	if h.receiver.end(err) {
		h.warn(fmt.Sprintf("metrics are not being sent: %v; omptel keeps trying", err))
	}
}

// survive is deferred on the SDK's goroutine, where a panic would end all of Go's work in the program.
func (h sdkHooks) survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
		h.note(*err)
	}
}

func (sdkHooks) Temporality(kind sdk.InstrumentKind) metricdata.Temporality {
	return sdk.CumulativeTemporalitySelector(kind)
}

func (sdkHooks) Aggregation(kind sdk.InstrumentKind) sdk.Aggregation {
	return sdk.DefaultAggregationSelector(kind)
}

func (sdkHooks) ForceFlush(context.Context) error { return nil }
func (sdkHooks) Shutdown(context.Context) error   { return nil }
