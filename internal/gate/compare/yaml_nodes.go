package compare

// This file walks YAML nodes, through their aliases and merge keys. The YAML
// library does that only when it decodes into values, which have no lines.

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// lineError is an error at a line of the config.
type lineError struct {
	line int
	error
}

func at(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return lineError{node.Line, err}
}

const (
	nodeBytes       = 16       // what a node counts for, beside its text
	maxAliasedBytes = 16 << 20 // what all the aliases of a file may stand for
)

// aliasResolver replaces each alias by the node that it stands for.
type aliasResolver struct {
	sizes   map[*yaml.Node]int // of the anchored nodes that have ended
	aliased int
}

// resolve returns the size that the node would have if it were written out.
func (r *aliasResolver) resolve(node *yaml.Node) (int, error) {
	total := nodeBytes + len(node.Value)
	for i, child := range node.Content {
		if child.Kind != yaml.AliasNode {
			size, err := r.resolve(child)
			if err != nil {
				return 0, err
			}
			total += size
			continue
		}
		size, ended := r.sizes[child.Alias]
		if !ended {
			return 0, at(child, fmt.Errorf("the alias *%s is inside its own anchor", child.Value))
		}
		r.aliased += size
		if r.aliased > maxAliasedBytes {
			const format = "the aliases up to *%s stand for more than %d MiB of settings"
			return 0, at(child, fmt.Errorf(format, child.Value, maxAliasedBytes>>20))
		}
		node.Content[i] = child.Alias
		total += size
	}
	if node.Anchor != "" {
		r.sizes[node] = total
	}
	return total, nil
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

// items lets one item stand for a list of one, and a list in a list for its items.
func items(node *yaml.Node) (all []*yaml.Node) {
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		all = append(all, items(item)...)
	}
	return all
}

type yamlEntry struct{ key, value *yaml.Node }

// entries lists a mapping's own keys, and then those that << brings and it lacks.
func entries(node *yaml.Node) ([]yamlEntry, error) {
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return nil, at(node, errors.New("expected lines of the form key: value"))
	}
	var all []yamlEntry
	var merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := pair[0]; {
		case key.Tag == "!!merge":
			merged = append(merged, items(pair[1])...)
		case seen[key.Value]:
			return nil, at(key, fmt.Errorf("%q is given twice", key.Value))
		default:
			seen[key.Value] = true
			all = append(all, yamlEntry{key, pair[1]})
		}
	}
	for _, mapping := range merged {
		more, err := entries(mapping)
		if err != nil {
			return nil, err
		}
		for _, entry := range more {
			if !seen[entry.key.Value] {
				seen[entry.key.Value] = true
				all = append(all, entry)
			}
		}
	}
	return all, nil
}

func eachKey(node *yaml.Node, visit func(key, value *yaml.Node) error) error {
	all, err := entries(node)
	if err != nil {
		return err
	}
	for _, entry := range all {
		if err := visit(entry.key, entry.value); err != nil {
			return err
		}
	}
	return nil
}
