package model

import "omptel/internal/text"

// Range is a part of the program that the program has named, as with NVTX. It
// stands for every time that this name was opened inside the same ranges, so a
// process has one for each path, and ranges compare as pointers. Nil is no range.
type Range struct {
	Name   string
	Parent *Range
	Path   string // the names from the outermost on, joined by "/"
	Index  int    // counts from 0 within a process; a parent's is lower
}

// Depth is how many ranges lie around r.
func (r *Range) Depth() (depth int) {
	for ; r.Parent != nil; r = r.Parent {
		depth++
	}
	return depth
}

// RangeCounts says how a process's ranges differ from those that its program meant.
// None of this makes its offloading incomplete.
type RangeCounts struct {
	Stray     uint64 // pops and ends that had no open range
	Unended   uint64 // still open when their thread or the recording ended
	Early     uint64 // ended before their begin could be recorded
	Excess    uint64 // nested too deeply, or among too many open ones
	Merged    uint64 // counted under one name, since there were too many paths
	Cut       uint64 // whose names were too long
	Unnamed   uint64 // NVTX strings and domains for which there was no room
	Forgotten uint64 // references to a range that was no longer known
}

func (c *RangeCounts) warnings() (warnings []string) {
	add := func(count uint64, warning string) {
		if count > 0 {
			warnings = append(warnings, warning)
		}
	}
	add(c.Stray, text.Plural(c.Stray, "range end")+" had no open range, as with one pop too many")
	add(c.Unended, were(c.Unended, "range")+" still open when the thread or the recording ended")
	add(c.Early, were(c.Early, "range")+
		" left out, having run before the recording began, which is when OpenMP starts")
	add(c.Excess, were(c.Excess, "range")+
		" left out or cut short, being nested too deeply or among too many open ones")
	add(c.Merged, were(c.Merged, "range")+
		` counted as "(other names)", since there are too many distinct names or levels`)
	add(c.Cut, were(c.Cut, "range name")+" too long, and cut")
	add(c.Unnamed, were(c.Unnamed, "NVTX string")+
		` not kept, to bound memory; such ranges are "(unnamed)", or have no domain`)
	add(c.Forgotten, were(c.Forgotten, "range")+
		" no longer known when a task needed it, so some regions lack their range")
	return warnings
}
