package compare

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"omptel/internal/gate/baseline"
	"omptel/internal/text"
)

// Config says what is tolerated. The zero value tolerates no growth.
type Config struct {
	Budgets    []Budget
	Ignore     []string
	Timing     bool
	Wrappers   []string
	tolerances map[baseline.Metric]tolerance // "" is for every count
}

// Budget is a limit on the sum over the sites that match, whatever the baseline says.
type Budget struct {
	Site   string // "" is all
	Metric baseline.Metric
	Limit  uint64
}

type tolerance struct {
	share  float64
	amount uint64
}

// sums are the metrics that stand for all three directions.
var sums = map[baseline.Metric][]baseline.Metric{
	"copies": {baseline.H2DCopies, baseline.D2HCopies, baseline.D2DCopies},
	"bytes":  {baseline.H2DBytes, baseline.D2HBytes, baseline.D2DBytes},
}

func expand(m baseline.Metric) []baseline.Metric {
	if parts := sums[m]; parts != nil {
		return parts
	}
	return []baseline.Metric{m}
}

func metricNames(more ...string) []string {
	names := append(more, "copies", "bytes", string(baseline.PeakBytes))
	for _, m := range baseline.SiteMetrics {
		names = append(names, string(m))
	}
	return names
}

func checkKey(key string, valid []string) error {
	if slices.Contains(valid, key) {
		return nil
	}
	return fmt.Errorf("unknown key %q; did you mean %q?", key, text.Nearest(strings.ToLower(key), valid))
}

// defaultTimeShare is by how much a time may grow, unless that has a tolerance of its own.
const defaultTimeShare = 0.1

// allowance is by how much a value may grow.
func (c *Config) allowance(m baseline.Metric, base uint64) uint64 {
	t, ok := c.tolerances[m]
	if !ok && m == metricTime {
		t.share = defaultTimeShare
	} else if !ok {
		t = c.tolerances[""]
	}
	return t.amount + uint64(min(t.share*float64(base), 1<<62))
}

func parseAmount(m baseline.Metric, value string) (uint64, error) {
	parse, example := text.ParseCount, "a count such as 200"
	if m.IsBytes() {
		parse, example = humanize.ParseBytes, "a size such as 4 MiB"
	}
	// The parser would drop a comma, and read 1,5 MiB as 15 MiB.
	n, err := parse(strings.ReplaceAll(value, "_", ""))
	if err != nil || strings.Contains(value, ",") {
		return 0, fmt.Errorf("%q is not %s, written without commas", value, example)
	}
	return n, nil
}

func parseTolerance(m baseline.Metric, value string) (tolerance, error) {
	if percent, ok := strings.CutSuffix(value, "%"); ok || value == "0" {
		number, err := strconv.ParseFloat(strings.TrimSpace(percent), 64)
		if err != nil || math.IsNaN(number) || number < 0 {
			return tolerance{}, fmt.Errorf("%q is not a percentage such as 2.5%%", value)
		}
		return tolerance{share: number / 100}, nil
	}
	// A count such as 0.05 is surely meant as a share.
	if m == "" || m == metricTime || !m.IsBytes() && strings.HasPrefix(value, "0.") {
		return tolerance{}, fmt.Errorf("%q is not a percentage such as 5%%", value)
	}
	amount, err := parseAmount(m, value)
	return tolerance{amount: amount}, err
}

// toleratedMetric is the metric that a tolerance's name stands for.
func toleratedMetric(name string) baseline.Metric {
	if name == "time" {
		return metricTime
	}
	return baseline.Metric(name)
}

// SetTolerance takes a percentage, or for one metric an amount too. The metric "" is all counts.
func (c *Config) SetTolerance(metric, value string) error {
	if err := checkKey(metric, metricNames("time")); metric != "" && err != nil {
		return err
	}
	m := toleratedMetric(metric)
	t, err := parseTolerance(m, strings.TrimSpace(value))
	if err != nil {
		return err
	}
	if c.tolerances == nil {
		c.tolerances = map[baseline.Metric]tolerance{}
	}
	for _, part := range expand(m) {
		c.tolerances[part] = t
	}
	return nil
}

// AddBudget limits a metric at the sites that match a pattern, or at all for "".
func (c *Config) AddBudget(site, metric, value string) error {
	if err := checkKey(metric, metricNames("site")); err != nil {
		return err
	}
	m := baseline.Metric(metric)
	if metric == "site" || m == baseline.PeakBytes && site != "" {
		return fmt.Errorf("a budget for %s is for the whole run, and takes no site", metric)
	}
	limit, err := parseAmount(m, strings.TrimSpace(value))
	c.Budgets = append(c.Budgets, Budget{site, m, limit})
	return err
}
