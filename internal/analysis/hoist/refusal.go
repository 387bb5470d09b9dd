package hoist

import "fmt"

// Line is a line of a source file.
type Line struct {
	File   string // without its folder
	Number int
}

// String is the line as heat.c:12.
func (l Line) String() string { return fmt.Sprintf("%s:%d", l.File, l.Number) }

// Refusal says why no data region is offered: it might not compile, or might change the result.
type Refusal struct {
	Reason      Reason
	Name, Other string // what the reason is about, as the source spells it
	At          string // a place such as heat.c:12, if the reason has one
}

// Reason is the code of a Refusal.
type Reason string

// The trace, or the source, says too little.
const (
	NoClauses Reason = "no_clauses" // the map clauses were not recorded
	Unnamed   Reason = "unnamed"    // an array has no name
	NoSource  Reason = "no_source"  // the loop's source is missing, too new, or not understood
)

// The edit could change the result, or could not be spelled.
const (
	HostChanges   Reason = "host_changes"    // hashes show that the host changes Name in the loop
	HostUses      Reason = "host_uses"       // the host's code in the loop names Name
	HostUsesAlias Reason = "host_uses_alias" // it names Name, which may be the memory of Other
	MayOverlap    Reason = "may_overlap"     // the mapped arrays Name and Other may be the same memory
	WriteIsLost   Reason = "write_is_lost"   // a kernel may write Name, which is not copied back
	NotMappable   Reason = "not_mappable"    // Name does not exist before the loop
	TwoSections   Reason = "two_sections"    // the loop maps the sections Name and Other of one array
	MayBeCopy     Reason = "may_be_copy"     // the dummy argument Name may be a copy of Other
	MayBePart     Reason = "may_be_part"     // or only a part of it
	SizeChanges   Reason = "size_changes"    // the size of Name depends on Other, which the loop changes
	SizeUnknown   Reason = "size_unknown"    // or which has no known value at the loop
	SizeTooLong   Reason = "size_too_long"   // the size of Name is too long an expression
	SharedLine    Reason = "shared_line"     // the loop shares a line with other code, or is in fixed form
	LostTrack     Reason = "lost_track"      // no call in the loop leads to the construct that maps Name
)

// The code at At is of a kind that this package does not follow. Name is the word for it, where it has one.
const (
	UnknownCode      Reason = "unknown_code"
	UnknownDirective Reason = "unknown_directive"
	UnknownClause    Reason = "unknown_clause"
	UnknownMapType   Reason = "unknown_map_type"
	UnknownMacro     Reason = "unknown_macro"
	UnknownReference Reason = "unknown_reference"
	UnknownLambda    Reason = "unknown_lambda"
	UnknownJump      Reason = "unknown_jump"      // out of the loop
	UnknownContext   Reason = "unknown_context"   // the code around the loop
	UnmappedVariable Reason = "unmapped_variable" // a kernel uses Name, and no clause maps it
	TooMuchCode      Reason = "too_much_code"
)
