// Package journal reads the files that the C recorder writes, while they grow
// or afterwards, and merges their threads into one stream of records.
// docs/dev/journal.md describes the format. The package imports only its own subfolders.
package journal

//go:generate go run ./generate

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/journal/ompt"
	"omptel/internal/journal/schema"
)

// Type says what a record is about. Its values are in records.go.
type Type uint8

// Gap is not in the file: the reader reports it where a thread's records are missing.
const Gap Type = 255

// MaxFields is how many fields of a record the reader keeps.
const MaxFields = 16

// Fields are a record's numbers. Read them through the method that has the
// name of the record's type, as in r.Target().Site().
type Fields [MaxFields]uint64

// Record is one event. It shares no memory with the file or with other records.
type Record struct {
	Time     int64  // nanoseconds since the journal began
	Thread   uint32 // the recorder's number for the thread; 0 is the process's stream
	TID      uint32 // the kernel's
	Type     Type
	Endpoint ompt.Endpoint
	Fields   Fields
	Text     []byte // nil if it has none
}

// What the recorder puts into a task's id.
const (
	InitialTask   = 1       // the whole id of the program's first task
	TargetTaskBit = 1 << 62 // set in the id of a task that runs a nowait region
	InheritsBit   = 1 << 39 // set in the place of a parallel region's id, with that of the range that it lies in
	RangeBit      = 1 << 38 // set in the id of a range
)

// RegionField is the index of the field that has the id of a record's region, or 0 if its type has none.
func RegionField(t Type) int {
	if layout := schema.Lookup(int(t)); layout != nil {
		return max(0, slices.IndexFunc(layout.Fields, func(f schema.Field) bool { return f.Name == "region" }))
	}
	return 0
}

// SiteInRuntime reports whether a site lies in the OpenMP runtime and not in the user's code.
func SiteInRuntime(site uint32) bool { return site&1 != 0 }

// StackSites decodes the text of a Stack record, innermost frame first.
func StackSites(text []byte) []uint32 {
	sites := make([]uint32, len(text)/4)
	for i := range sites {
		sites[i] = binary.LittleEndian.Uint32(text[4*i:])
	}
	return sites
}

// String is the record's text form, which omptel dump --events prints and journaltest reads.
func (r *Record) String() string {
	layout := schema.Lookup(int(r.Type))
	if r.Type == Gap {
		layout = &schema.Record{Name: "gap"}
	} else if layout == nil {
		layout = &schema.Record{Name: fmt.Sprintf("type%d", r.Type)}
	}
	var out strings.Builder
	endpoint := [...]string{"", " begin", " end", " beginend"}[r.Endpoint]
	fmt.Fprintf(&out, "%d thread=%d %s%s", r.Time, r.Thread, layout.Name, endpoint)
	fields := layout.Fields
	if r.Endpoint == ompt.End {
		fields = fields[:layout.AtEnd]
	}
	for i, field := range fields {
		fmt.Fprintf(&out, " %s=%s", field.Key(), field.Format(r.Fields[i]))
	}
	if r.Text != nil {
		fmt.Fprintf(&out, " %q", r.Text)
	}
	return out.String()
}
