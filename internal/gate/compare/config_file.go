package compare

// This file turns the keys of a config file into settings.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"omptel/internal/gate/baseline"
)

// maxConfigMiB leaves room for tens of thousands of budgets.
const maxConfigMiB = 4

// configLoader reads one file into a Config.
type configLoader struct {
	*Config
	source *yamlSource
	given  map[string]givenValue // the settings that hold one value
	byPart []yamlEntry           // tolerances that override those of copies and bytes
}

type givenValue struct {
	value any
	line  int
}

// Load adds the settings of every document in a YAML file.
func (c *Config) Load(path string) error {
	data, err := baseline.ReadEdited(path, "config", maxConfigMiB)
	if err != nil {
		return err
	}
	l := configLoader{Config: c, source: newYAMLSource(string(data)), given: map[string]givenValue{}}
	err = l.load()
	if located, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", path, located.line, located.error)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (l *configLoader) load() error {
	documents, err := l.source.parse()
	if err != nil {
		return err
	}
	for _, document := range documents {
		if err := eachKey(document, l.loadKey); err != nil {
			return l.source.mentionOddSpace(err)
		}
	}
	for _, entry := range l.byPart {
		if err := l.SetTolerance(entry.key.Value, entry.value.Value); err != nil {
			return at(entry.key, err)
		}
	}
	return nil
}

func (l *configLoader) loadKey(key, value *yaml.Node) error {
	switch key.Value {
	case "tolerance":
		if value.Kind == yaml.ScalarNode {
			return l.loadTolerance(&yaml.Node{Value: "default", Line: value.Line}, value)
		}
		return eachKey(value, l.loadTolerance)
	case "timing":
		if value.Decode(&l.Timing) != nil {
			return at(value, fmt.Errorf("timing is true or false, not %q", value.Value))
		}
		return at(key, l.agree("timing", l.Timing, key.Line))
	case "ignore":
		return l.loadPatterns(&l.Ignore, value)
	case "wrappers":
		return l.loadPatterns(&l.Wrappers, value)
	case "budgets":
		for _, item := range items(value) {
			if err := l.loadBudget(item); err != nil {
				return err
			}
		}
		return nil
	}
	if strings.HasPrefix(key.Value, ".") || strings.HasPrefix(key.Value, "x-") {
		return nil // a place for anchors
	}
	err := checkKey(key.Value, []string{"tolerance", "timing", "ignore", "budgets", "wrappers"})
	if value.Anchor != "" {
		err = fmt.Errorf("%w A key that only holds an anchor begins with x-", err)
	}
	return at(key, err)
}

// agree refuses a second, different value for a setting, which would undo the first.
func (l *configLoader) agree(setting string, value any, line int) error {
	if earlier, ok := l.given[setting]; ok && earlier.value != value {
		return fmt.Errorf("%s has another value in line %d; keep one of them", setting, earlier.line)
	}
	l.given[setting] = givenValue{value, line}
	return nil
}

func (l *configLoader) loadTolerance(key, value *yaml.Node) error {
	metric := key.Value
	if metric == "default" {
		metric = ""
	}
	if err := l.SetTolerance(metric, value.Value); err != nil {
		return at(key, err)
	}
	for _, parts := range sums {
		if slices.Contains(parts, baseline.Metric(metric)) {
			l.byPart = append(l.byPart, yamlEntry{key, value})
		}
	}
	m := expand(toleratedMetric(metric))[0]
	return at(key, l.agree(fmt.Sprintf("the tolerance %q", key.Value), l.tolerances[m], key.Line))
}

func (l *configLoader) loadPatterns(patterns *[]string, list *yaml.Node) error {
	for _, item := range items(list) {
		if err := l.checkPattern(item); err != nil {
			return err
		}
		*patterns = append(*patterns, item.Value)
	}
	return nil
}

func (l *configLoader) checkPattern(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return at(node, errors.New("expected a site such as heat.c:31, with no space after the colon"))
	}
	if odd := l.source.oddSpaceInside(node); odd != "" {
		const format = "the pattern %q has %s; retype it, or write ? there if the name has one too"
		return at(node, fmt.Errorf(format, node.Value, odd))
	}
	return nil
}

func (l *configLoader) loadBudget(node *yaml.Node) error {
	var site string
	limits := 0
	err := eachKey(node, func(key, value *yaml.Node) error {
		if key.Value != "site" {
			limits++
			return nil
		}
		site = value.Value
		if site == "" || isNull(value) {
			return at(key, errors.New("expected a site such as heat.c:31"))
		}
		return l.checkPattern(value)
	})
	if err != nil {
		return err
	}
	if site != "" && limits == 0 && node.Anchor == "" {
		const format = "the budget for %s has no limit; put one, such as copies: 0, below site and with no dash"
		return at(node, fmt.Errorf(format, site))
	}
	return eachKey(node, func(key, value *yaml.Node) error {
		if key.Value == "site" {
			return nil
		}
		return at(key, l.AddBudget(site, key.Value, value.Value))
	})
}
