package model

import (
	"testing"

	"omptel/internal/source"
)

func TestMatchSite(t *testing.T) {
	for pattern, want := range map[string]bool{
		"heat.c": true, "src/heat.c": true, "/home/src/heat.c": true, "*.c": true, "heat.c:10": true, "heat.c:ns::*": true,
		"ns::operator[]": true, "*operator*": true,
		"eat.c": false, "src": false, "heat.c:1": false, "other.c:10": false, "heat.c:main": false, "[": false, "": false,
	} {
		if got := MatchSite(pattern, "/home/src/heat.c", "ns::operator[]", 10); got != want {
			t.Errorf("%q matches: %v", pattern, got)
		}
	}
}

func TestAPatternMayNameTheFileAsTheCompilerWasGivenIt(t *testing.T) {
	site := &source.Site{Frame: source.Frame{File: "../src/heat.c", Line: 10}, Dir: "/home/build"}
	for pattern, want := range map[string]bool{"../src/heat.c:10": true, "home/src/heat.c": true, "../heat.c": false} {
		if got := (&Filter{Sites: []string{pattern}}).MatchAt(0, site, nil); got != want {
			t.Errorf("%q matches: %v", pattern, got)
		}
	}
}

func TestFilter(t *testing.T) {
	window, elsewhere := Filter{From: 10, To: 20}, Filter{Sites: []string{"main"}}
	for name, c := range map[string]struct {
		filter Filter
		span   Span
		want   bool
	}{
		"no filter":                   {Filter{}, Span{Kind: Target}, true},
		"at the beginning":            {window, Span{Kind: Target, Start: 10, End: 99}, true},
		"at the end":                  {window, Span{Kind: Target, Start: 20, End: 21}, false},
		"no end":                      {Filter{From: 10}, Span{Kind: Target, Start: 99}, true},
		"operation of a region in it": {window, Span{Kind: Copy, Start: 25, Region: new(Region), RegionStart: 15}, true},
		"operation of an earlier one": {window, Span{Kind: Copy, Start: 15, Region: new(Region), RegionStart: 5}, false},
		"host construct around it":    {window, Span{Kind: Parallel, End: 99}, true},
		"host construct before it":    {window, Span{Kind: Parallel, End: 9}, false},
		"marker":                      {window, Span{Kind: Control}, true},
		"one of the sites":            {Filter{Sites: []string{"main", "home/src/heat.c"}}, Span{Kind: Target}, true},
		"another site":                {elsewhere, Span{Kind: Target}, false},
		"host construct at any site":  {elsewhere, Span{Kind: Task}, true},
	} {
		if got := c.filter.Match(placed(c.span, step)); got != c.want {
			t.Errorf("%s: selected %v", name, got)
		}
	}
}
