package metrics

import (
	"math"
	"slices"

	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
)

// scale gives each doubling 2^scale buckets, so each is 19% wider than the last.
// A microsecond to an hour is then 127 buckets, and no series can have more than 253.
const scale = 2

// durations is an exponential histogram of regions' times. Prometheus keeps one as a single series.
type durations struct {
	work              totals.Work
	buckets           metricdata.ExponentialBucket
	zeros             uint64
	shortest, longest int64
	exemplar          exemplar
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

func (d *durations) total() int64 { return d.work.Regions.Time + d.work.Regions.LaunchTime }

// add takes a region with the time that it adds to the report, which is none if its end never came.
func (d *durations) add(s *model.Span) {
	before := d.total()
	d.work.Count(s)
	took := d.total() - before
	d.longest = max(d.longest, took)
	if d.work.Regions.Count == 1 || took < d.shortest {
		d.shortest = took
	}
	if took == 0 {
		d.zeros++
		return
	}
	// A bucket includes its upper bound.
	*d.bucket(int32(math.Ceil(math.Log2(seconds(took))*(1<<scale))) - 1)++
}

func (d *durations) bucket(index int32) *uint64 {
	b := &d.buckets
	if len(b.Counts) == 0 {
		b.Offset = index
	} else if index < b.Offset {
		b.Counts = append(make([]uint64, b.Offset-index), b.Counts...)
		b.Offset = index
	}
	return model.Entry(&b.Counts, int(index-b.Offset))
}

// point is a copy of the values.
func (d *durations) point() metricdata.ExponentialHistogramDataPoint[float64] {
	return metricdata.ExponentialHistogramDataPoint[float64]{
		Count: d.work.Regions.Count, Sum: seconds(d.total()), Scale: scale, ZeroCount: d.zeros,
		Min: metricdata.NewExtrema(seconds(d.shortest)), Max: metricdata.NewExtrema(seconds(d.longest)),
		PositiveBucket: metricdata.ExponentialBucket{Offset: d.buckets.Offset, Counts: slices.Clone(d.buckets.Counts)},
	}
}
