package remedy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/internal/analysis/hoist"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
)

// refusalWords go on from "because". {name}, {other} and {at} are the fields of a hoist.Refusal, and {word} is
// its Name where that is no variable.
var refusalWords = map[hoist.Reason]string{
	hoist.Unnamed:     "an array has no name; names need a build with -g",
	hoist.NoSource:    "the source is missing, newer than the program, or not understood",
	hoist.HostChanges: "the host changes {name} inside the loop, and would need a target update there",
	hoist.HostUses: "the host uses {name} inside the loop, at {at}, " +
		"and needs a target update there if that touches the data and not just the pointer",
	hoist.HostUsesAlias: "the host uses {name} inside the loop, at {at}, which may be the memory of {other}",
	hoist.MayOverlap:    "{name} and {other} may be the same memory",
	hoist.WriteIsLost:   "a kernel may write {name} at {at}, which is not copied back, and the next step would see that",
	hoist.NotMappable:   "{name} cannot be mapped before the loop",
	hoist.TwoSections:   "the loop maps both {name} and {other}",
	hoist.MayBeCopy:     "{name} may be a copy of {other}",
	hoist.MayBePart:     "{name} may be only a part of {other}",
	hoist.SizeChanges:   "{other}, on which the size of {name} depends, changes inside the loop",
	hoist.SizeUnknown:   "the size of {name} depends on {other}, which omptel cannot follow to the loop",
	hoist.SizeTooLong:   "the size of {name} is too long to follow",
	hoist.SharedLine:    "the loop shares a line with other code, or is in fixed form",
	hoist.LostTrack:     "omptel cannot follow {name} from the loop to {at}",

	hoist.UnknownCode:      "omptel cannot follow{word} at {at}",
	hoist.UnknownDirective: "omptel cannot follow the directive{word} at {at}",
	hoist.UnknownClause:    "omptel cannot follow the clause{word} at {at}",
	hoist.UnknownMapType:   "omptel cannot follow the map type{word} at {at}",
	hoist.UnknownMacro:     "omptel cannot follow the macro{word} at {at}",
	hoist.UnknownReference: "omptel cannot follow the reference {name} at {at}",
	hoist.UnknownLambda:    "omptel cannot follow the lambda at {at}",
	hoist.UnknownJump:      "omptel cannot follow the jump out of the loop at {at}",
	hoist.UnknownContext:   "omptel cannot follow the code around the loop at {at}",
	hoist.UnmappedVariable: "omptel cannot follow {name}, which no clause maps, at {at}",
	hoist.TooMuchCode:      "omptel cannot follow so much code as is at {at}",
}

// placement tells the user how to keep the arrays of some constructs on the device.
func placement(p *hoist.Placement, constructs []hoist.Construct) prose.Text {
	if p.Region != nil {
		return edit(p.Holder, p.Region).OneLine()
	}
	sentences := []prose.Text{
		prose.Of("Keep the data on the device with a target data region around ", loopWords(p), "."),
		listArrays(constructs),
	}
	const withNames = "run again with omptel run, which records names."
	if p.Refusal != nil && p.Refusal.Reason == hoist.NoClauses {
		return prose.Sentences(append(sentences, prose.Of("To get the line to paste, "+withNames))...).OneLine()
	}
	if p.Refusal != nil {
		sentences = append(sentences, prose.Of("There is no clause to paste, because ", refusal(p.Refusal), "."))
	}
	if p.LacksClauses {
		sentences = append(sentences, prose.Of("To learn which arrays to map, and which way, "+withNames))
	}
	return prose.Sentences(sentences...).OneLine()
}

func refusal(r *hoist.Refusal) prose.Text {
	return prose.Fill(refusalWords[r.Reason], map[string]prose.Part{
		"name":  nameOr(r.Name, "the data"),
		"word":  strings.TrimSuffix(" "+r.Name, " "),
		"other": prose.Names(r.Other),
		"at":    r.At,
	})
}

func loopThatHolds(site *source.Site) prose.Text {
	return prose.Of("the loop that holds ", prose.At(site))
}

func loopAt(holder *source.Site, line hoist.Line) prose.Piece {
	return prose.Piece{Kind: prose.Loop, Words: line.String(), Site: holder, Line: line.Number}
}

func loopWords(p *hoist.Placement) prose.Text {
	switch {
	case p.Holder == nil:
		return prose.Of("the code that repeats this; omptel does not know where that loop is")
	case p.Inner == hoist.Line{}:
		return loopThatHolds(p.Holder)
	case p.Nested:
		outer := fmt.Sprintf(", or better the outer one at line %d", p.Outer.Number)
		return prose.Of("the loop at ", loopAt(p.Holder, p.Inner), outer)
	}
	return prose.Of("the loop at ", loopAt(p.Holder, p.Inner))
}

func edit(holder *source.Site, r *hoist.Region) prose.Text {
	paste := func(line string) prose.Piece { return prose.Piece{Kind: prose.Paste, Words: line} }
	words := prose.Of("Before ", loopAt(holder, r.Before), " put")
	for _, line := range r.Directive {
		words = prose.Of(words, " ", paste(line))
	}
	if r.EndAfter > 0 {
		words = prose.Of(words, fmt.Sprintf(", and after line %d put ", r.EndAfter), paste("!$omp end target data"))
	}
	words = prose.Of(words, ".")
	if len(r.OnlyFrom) > 0 {
		words = prose.Of(words, " If the loop can end without a kernel having written ", prose.Names(r.OnlyFrom...),
			", use tofrom there.")
	}
	if r.RepeatedBy > 0 {
		words = prose.Of(words, fmt.Sprintf(" The loop at line %d will still repeat that.", r.RepeatedBy))
	}
	return words
}

// listing is some constructs that map the same arrays in the same way.
type listing struct {
	owners []prose.Text
	arrays prose.Text
}

// listArrays lists the arrays in words that are not a directive, under the names that their constructs give them.
func listArrays(constructs []hoist.Construct) prose.Text {
	const mostListings, mostOwners = 4, 3
	all := listings(constructs)
	var sentences []prose.Text
	for _, l := range all[:min(len(all), mostListings)] {
		owners := l.owners
		if n := len(owners); n > mostOwners {
			owners = append(owners[:mostOwners-1], prose.Of(fmt.Sprintf("%d more sites", n-mostOwners+1)))
		}
		template := "In its own names, {owners} maps {arrays}."
		if len(owners) > 1 {
			template = "In their own names, {owners} each map {arrays}."
		}
		parts := map[string]prose.Part{"owners": prose.Join(owners, " and "), "arrays": l.arrays}
		sentences = append(sentences, prose.Fill(template, parts))
	}
	if len(all) > mostListings {
		sentences = append(sentences, prose.Of("omptel report --by variable lists the other sites' arrays."))
	}
	return prose.Sentences(sentences...)
}

func listings(constructs []hoist.Construct) (all []*listing) {
	var owners []prose.Text
	arraysOf := map[string]map[string]prose.Text{} // by the words for the owner, and by their own
	for _, c := range constructs {
		owner := prose.Of("the construct")
		if len(c.Stack) > 0 {
			owner = prose.Of(prose.At(c.Stack[0]))
		}
		for _, array := range c.Arrays {
			if !array.Known && array.Name == "" {
				continue
			}
			if arraysOf[owner.String()] == nil {
				arraysOf[owner.String()] = map[string]prose.Text{}
				owners = append(owners, owner)
			}
			words := arrayWords(array)
			arraysOf[owner.String()][words.String()] = words
		}
	}
	byArrays := map[string]*listing{}
	for _, owner := range owners {
		arrays := inOrder(arraysOf[owner.String()])
		l := byArrays[arrays.String()]
		if l == nil {
			l = &listing{arrays: arrays}
			byArrays[arrays.String()] = l
			all = append(all, l)
		}
		l.owners = append(l.owners, owner)
	}
	return all
}

func arrayWords(a hoist.Array) prose.Text {
	if !a.Known {
		return prose.Names(a.Name)
	}
	return prose.Of(nameOr(a.Name, "an unnamed array"), " as "+a.MapType())
}

func inOrder(byWords map[string]prose.Text) prose.Text {
	var sorted []prose.Text
	for _, words := range slices.Sorted(maps.Keys(byWords)) {
		sorted = append(sorted, byWords[words])
	}
	return prose.Join(sorted, ", ")
}
