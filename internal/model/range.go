package model

// Range is a part of the program that the program has named, as with NVTX. It
// stands for every time that this name was opened inside the same ranges, so a
// process has one for each path, and ranges compare as pointers. Nil is no range.
type Range struct {
	Name   string
	Parent *Range
	Path   string // the names from the outermost on, joined by "/"
	Index  int    // counts from 0 within a process; a parent's is lower
}
