package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"omptel/internal/gate/baseline"
	"omptel/internal/model"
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

// allowance is by how much a value may grow.
func (c *Config) allowance(m baseline.Metric, base uint64) uint64 {
	t, ok := c.tolerances[m]
	if !ok && m == metricTime {
		t.share = 0.1
	} else if !ok {
		t = c.tolerances[""]
	}
	return t.amount + uint64(min(t.share*float64(base), 1<<62))
}

func matches(pattern string, s *baseline.Site) bool {
	return model.MatchSite(pattern, s.File, s.Function, s.Line)
}

func (c *Config) ignores(s *baseline.Site) bool {
	return s != nil && slices.ContainsFunc(c.Ignore, func(pattern string) bool { return matches(pattern, s) })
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

// SetTolerance takes a percentage, or for one metric an amount too. The metric "" is all counts.
func (c *Config) SetTolerance(metric, value string) (err error) {
	m, value := baseline.Metric(metric), strings.TrimSpace(value)
	if metric == "time" {
		m = metricTime
	} else if err := checkKey(metric, metricNames("time")); metric != "" && err != nil {
		return err
	}
	var t tolerance
	if percent, ok := strings.CutSuffix(value, "%"); ok || value == "0" {
		t.share, err = strconv.ParseFloat(strings.TrimSpace(percent), 64)
		if t.share /= 100; err != nil || !(t.share >= 0) {
			return fmt.Errorf("%q is not a percentage such as 2.5%%", value)
		}
	} else if m == "" || m == metricTime || !m.IsBytes() && strings.HasPrefix(value, "0.") {
		return fmt.Errorf("%q is not a percentage such as 5%%", value)
	} else if t.amount, err = parseAmount(m, value); err != nil {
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

// lineError is an error at a line of the config.
type lineError struct {
	line int
	error
}

// Load adds a YAML file's settings.
func (c *Config) Load(path string) error {
	data, err := baseline.ReadEdited(path)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, top := range document.Content {
		if err := eachKey(top, c.loadKey); err != nil {
			return fmt.Errorf("%s:%d: %w", path, err.line, err.error)
		}
	}
	return nil
}

func at(node *yaml.Node, err error) *lineError {
	if err == nil {
		return nil
	}
	return &lineError{node.Line, err}
}

func eachKey(node *yaml.Node, visit func(key, value *yaml.Node) *lineError) *lineError {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return at(node, fmt.Errorf("expected lines of the form key: value"))
	}
	seen := map[string]bool{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := entry[0], entry[1]
		if seen[key.Value] {
			return at(key, fmt.Errorf("%q is given twice", key.Value))
		}
		if seen[key.Value] = true; value.Alias != nil {
			value = value.Alias
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

// items lets one item stand for a list of one.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode || node.Tag == "!!null" {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (c *Config) loadKey(key, value *yaml.Node) *lineError {
	switch key.Value {
	case "tolerance":
		if value.Kind == yaml.ScalarNode {
			return at(value, c.SetTolerance("", value.Value))
		}
		return eachKey(value, func(metric, amount *yaml.Node) *lineError {
			return at(metric, c.SetTolerance(strings.TrimSuffix(metric.Value, "default"), amount.Value))
		})
	case "timing":
		if value.Decode(&c.Timing) != nil {
			return at(value, fmt.Errorf("timing is true or false, not %q", value.Value))
		}
	case "ignore":
		for _, item := range items(value) {
			if item.Kind != yaml.ScalarNode {
				return at(item, fmt.Errorf("expected a site such as heat.c:31, with no space after the colon"))
			}
			c.Ignore = append(c.Ignore, item.Value)
		}
	case "budgets":
		for _, item := range items(value) {
			if err := c.loadBudget(item); err != nil {
				return err
			}
		}
	}
	return at(key, checkKey(key.Value, []string{"tolerance", "timing", "ignore", "budgets"}))
}

func (c *Config) loadBudget(node *yaml.Node) *lineError {
	var where struct{ Site string }
	_ = node.Decode(&where) // eachKey says what is wrong with it
	return eachKey(node, func(key, value *yaml.Node) *lineError {
		if key.Value == "site" && where.Site == "" {
			return at(key, fmt.Errorf("expected a site such as heat.c:31"))
		} else if key.Value == "site" {
			return nil
		}
		return at(key, c.AddBudget(where.Site, key.Value, value.Value))
	})
}
