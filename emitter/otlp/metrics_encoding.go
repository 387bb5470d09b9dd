package otlp

import (
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	service "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	pb "go.opentelemetry.io/proto/otlp/metrics/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	"google.golang.org/protobuf/proto"
)

// The SDK keeps its conversion of metrics inside its own exporters. This one
// covers what omptel sends: cumulative sums and exponential histograms, and gauges.

const cumulative = pb.AggregationTemporality_AGGREGATION_TEMPORALITY_CUMULATIVE

func encodeMetrics(data *metricdata.ResourceMetrics) ([]byte, error) {
	all := &pb.ResourceMetrics{Resource: &resource.Resource{Attributes: keyValues(data.Resource.Set())}}
	for _, scope := range data.ScopeMetrics {
		encoded := &pb.ScopeMetrics{Scope: &common.InstrumentationScope{Name: scope.Scope.Name, Version: scope.Scope.Version}}
		for _, m := range scope.Metrics {
			metric := &pb.Metric{Name: m.Name, Description: m.Description, Unit: m.Unit}
			switch values := m.Data.(type) {
			case metricdata.Sum[int64]:
				metric.Data = sum(values)
			case metricdata.Sum[float64]:
				metric.Data = sum(values)
			case metricdata.Gauge[float64]:
				metric.Data = &pb.Metric_Gauge{Gauge: &pb.Gauge{DataPoints: numbers(values.DataPoints)}}
			case metricdata.ExponentialHistogram[float64]:
				metric.Data = histogram(values)
			default:
				return nil, fmt.Errorf("internal error: %s is a %T, which has no encoding", m.Name, values)
			}
			encoded.Metrics = append(encoded.Metrics, metric)
		}
		all.ScopeMetrics = append(all.ScopeMetrics, encoded)
	}
	return proto.Marshal(&service.ExportMetricsServiceRequest{ResourceMetrics: []*pb.ResourceMetrics{all}})
}

func sum[N int64 | float64](s metricdata.Sum[N]) *pb.Metric_Sum {
	return &pb.Metric_Sum{Sum: &pb.Sum{AggregationTemporality: cumulative, IsMonotonic: s.IsMonotonic, DataPoints: numbers(s.DataPoints)}}
}

func numbers[N int64 | float64](points []metricdata.DataPoint[N]) (encoded []*pb.NumberDataPoint) {
	for _, p := range points {
		point := &pb.NumberDataPoint{Attributes: keyValues(&p.Attributes), StartTimeUnixNano: unixNano(p.StartTime), TimeUnixNano: unixNano(p.Time)}
		switch value := any(p.Value).(type) {
		case int64:
			point.Value = &pb.NumberDataPoint_AsInt{AsInt: value}
		case float64:
			point.Value = &pb.NumberDataPoint_AsDouble{AsDouble: value}
		}
		encoded = append(encoded, point)
	}
	return encoded
}

func histogram(h metricdata.ExponentialHistogram[float64]) *pb.Metric_ExponentialHistogram {
	encoded := &pb.ExponentialHistogram{AggregationTemporality: cumulative}
	for _, p := range h.DataPoints {
		point := &pb.ExponentialHistogramDataPoint{
			Attributes: keyValues(&p.Attributes), StartTimeUnixNano: unixNano(p.StartTime), TimeUnixNano: unixNano(p.Time),
			Count: p.Count, Sum: new(p.Sum), Min: extreme(p.Min), Max: extreme(p.Max), Scale: p.Scale, ZeroCount: p.ZeroCount,
			Positive: &pb.ExponentialHistogramDataPoint_Buckets{Offset: p.PositiveBucket.Offset, BucketCounts: p.PositiveBucket.Counts},
		}
		for _, e := range p.Exemplars {
			point.Exemplars = append(point.Exemplars, &pb.Exemplar{
				TimeUnixNano: unixNano(e.Time), Value: &pb.Exemplar_AsDouble{AsDouble: e.Value}, TraceId: e.TraceID, SpanId: e.SpanID,
			})
		}
		encoded.DataPoints = append(encoded.DataPoints, point)
	}
	return &pb.Metric_ExponentialHistogram{ExponentialHistogram: encoded}
}

func extreme(e metricdata.Extrema[float64]) *float64 {
	if value, defined := e.Value(); defined {
		return &value
	}
	return nil
}

func unixNano(t time.Time) uint64 { return uint64(t.UnixNano()) }

func keyValues(set *attribute.Set) (encoded []*common.KeyValue) {
	for _, a := range set.ToSlice() {
		encoded = append(encoded, &common.KeyValue{Key: string(a.Key), Value: anyValue(a.Value)})
	}
	return encoded
}

func anyValue(v attribute.Value) *common.AnyValue {
	switch v.Type() {
	case attribute.BOOL:
		return &common.AnyValue{Value: &common.AnyValue_BoolValue{BoolValue: v.AsBool()}}
	case attribute.INT64:
		return &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: v.AsInt64()}}
	case attribute.STRINGSLICE:
		list := new(common.ArrayValue)
		for _, s := range v.AsStringSlice() {
			list.Values = append(list.Values, anyValue(attribute.StringValue(s)))
		}
		return &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: list}}
	}
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: v.AsString()}}
}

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
