package correlate

import (
	"bytes"
	"strings"

	"omptel/internal/model"
	"omptel/internal/text"
)

const (
	longestName = 256 // RANGE_NAME_MAX in tool/range.h, at which the recorder cuts a name
	longestPath = 4 << 10
	maxDepth    = 64
	maxPaths    = 1 << 13
	// maxSiblings keeps a name with a counter in it from using up all paths.
	maxSiblings = 1000

	unnamed    = "(unnamed)"
	otherNames = "(other names)"
)

type pathKey struct {
	parent *model.Range
	name   string
}

// rangePaths makes one model.Range for each path.
type rangePaths struct {
	byKey    map[pathKey]*model.Range
	children map[*model.Range]int
}

// intern returns the range of a name inside a parent. Where there is no room for
// it, one range stands for all further names there, and for all that lie in those.
func (p *rangePaths) intern(parent *model.Range, name string, counts *model.RangeCounts) *model.Range {
	if known := p.byKey[pathKey{parent, name}]; known != nil {
		return known
	}
	if len(p.byKey) < maxPaths && p.children[parent] < maxSiblings && hasRoom(parent, name) {
		return p.add(parent, name)
	}
	counts.Merged++
	if parent != nil && parent.Name == otherNames {
		return parent
	}
	if known := p.byKey[pathKey{parent, otherNames}]; known != nil {
		return known
	}
	return p.add(parent, otherNames)
}

func hasRoom(parent *model.Range, name string) bool {
	return parent == nil || parent.Depth()+1 < maxDepth && len(parent.Path)+len(name) < longestPath
}

func (p *rangePaths) add(parent *model.Range, name string) *model.Range {
	if p.byKey == nil {
		p.byKey = map[pathKey]*model.Range{}
		p.children = map[*model.Range]int{}
	}
	r := &model.Range{Name: name, Parent: parent, Path: name, Index: len(p.byKey)}
	if parent != nil {
		r.Path = parent.Path + "/" + name
	}
	p.byKey[pathKey{parent, name}] = r
	p.children[parent]++
	return r
}

// splitRangeText makes a record's name and domain fit to be shown. Fortran pads its strings with spaces.
func splitRangeText(raw []byte, counts *model.RangeCounts) (name, domain string) {
	rawName, rawDomain, _ := bytes.Cut(raw, []byte{0})
	name = strings.TrimRight(string(rawName[:min(len(rawName), longestName)]), " ")
	if len(name) == longestName {
		counts.Cut++
		name = strings.ToValidUTF8(name[:longestName-1], "") + "…"
	}
	if name == "" {
		name = unnamed
	}
	domain = string(rawDomain[:min(len(rawDomain), longestName)])
	return text.Line(name), text.Line(domain) // which makes them valid UTF-8 too
}
