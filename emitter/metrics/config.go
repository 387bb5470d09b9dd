package metrics

import (
	"math"
	"strconv"
	"strings"
	"time"

	"omptel/emitter/otlp"
	"omptel/internal/text"
)

// Config is where metrics go, and when. Its Warnings include those about its own variables.
type Config struct {
	*otlp.Endpoint
	Interval, Timeout time.Duration
	Exemplars         bool
}

// FromEnvironment reads the OTEL_ variables. otlp.Unwanted tells whether an error only says that metrics are off.
func FromEnvironment() (*Config, error) {
	endpoint, err := otlp.MetricsFromEnvironment()
	if err != nil {
		return nil, err
	}
	const timeoutVariable = "OTEL_METRIC_EXPORT_TIMEOUT"
	c := &Config{Endpoint: endpoint}
	c.Interval = c.milliseconds("OTEL_METRIC_EXPORT_INTERVAL", time.Minute)
	c.Timeout = math.MaxInt64 // by the specification, a timeout of 0 is none
	if n, err := strconv.Atoi(otlp.Getenv(timeoutVariable)); err != nil || n != 0 {
		c.Timeout = c.milliseconds(timeoutVariable, 30*time.Second)
	}
	c.Exemplars = !strings.EqualFold(otlp.Getenv("OTEL_METRICS_EXEMPLAR_FILTER"), "always_off")
	c.isAlways("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", "cumulative")
	c.isAlways("OTEL_EXPORTER_OTLP_METRICS_DEFAULT_HISTOGRAM_AGGREGATION", "base2_exponential_bucket_histogram")
	return c, nil
}

func (c *Config) milliseconds(variable string, fallback time.Duration) time.Duration {
	value := otlp.Getenv(variable)
	if n, err := strconv.ParseUint(value, 10, 40); err == nil && n > 0 {
		return time.Duration(n) * time.Millisecond
	}
	if value != "" {
		c.Warn("%s=%s is not a number of milliseconds above 0; using %d",
			variable, text.Line(value), fallback.Milliseconds())
	}
	return fallback
}

// isAlways is for a setting of which omptel offers only one value.
func (c *Config) isAlways(variable, only string) {
	if value := otlp.Getenv(variable); value != "" && !strings.EqualFold(value, only) {
		c.Warn("%s=%s is ignored; omptel always uses %s", variable, text.Line(value), only)
	}
}
