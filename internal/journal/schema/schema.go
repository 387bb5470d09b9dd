// Package schema is the one table of the journal's records. The recorder's C
// header, the journal package's accessors and the manual's table are generated
// from it by `go generate ./internal/journal`, and omptel dump prints by it.
// Types and fields are only ever added, and a new field goes last. The package
// imports no other of omptel's.
package schema

import (
	"cmp"
	"fmt"
)

// Record describes one type of record.
type Record struct {
	Type int
	// Variants is how many numbers from Type on mean this record, if more than one.
	Variants int
	Name     string
	Doc      string
	Fields   []Field
	// AtEnd is how many of the first fields an end has; 0 if the record has no ends.
	AtEnd int
	Text  string // what the record's text holds; "" if it has none
}

// Field is one number of a record. Every field is stored in 64 bits.
type Field struct {
	Name   string
	GoType string // what its accessor returns
	Doc    string
	Hex    bool     // omptel dump prints it in hex
	Label  string   // what omptel dump calls it, if not Name
	Words  []string // what omptel dump prints for 0, 1 and so on
}

// Key is the field's name in a record's text form.
func (f Field) Key() string { return cmp.Or(f.Label, f.Name) }

// Format writes a value for a record's text form.
func (f Field) Format(value uint64) string {
	switch {
	case f.Hex:
		return fmt.Sprintf("%#x", value)
	case value < uint64(len(f.Words)):
		return f.Words[value]
	}
	return fmt.Sprint(int64(value))
}

// Enum is a set of omptel's own values that a field can have.
type Enum struct {
	Name   string
	Doc    string
	First  int
	Values []string
}

func id(name, doc string) Field { return Field{Name: name, GoType: "uint64", Doc: doc, Hex: true} }

func flags(goType string) Field { return Field{Name: "flags", GoType: goType, Hex: true} }

func number(name, goType, doc string) Field { return Field{Name: name, GoType: goType, Doc: doc} }

var (
	site   = number("site", "uint32", "")
	stack  = number("stack", "uint32", "")
	device = number("device", "int32", "")
)

var cuptiOutcomes = []string{
	"used", "off", "no_driver", "not_found", "unloadable", "too_new", "taken", "failed", "forked",
}

var hsaOutcomes = []string{"used", "off", "not_loaded", "taken", "unknown", "other_runtime", "failed", "forked"}

var drivers = []string{"none", "cupti", "hsa"}

var rangeSteps = []string{"push", "start", "abandon", "enter", "inherit", "stray", "excess", "early", "unnamed"}

// model.Check says what these mean.
var checkSteps = []string{
	"mapped", "global", "unmapped", "to_device", "from_device", "arrived", "fetched", "bypassed",
	"given", "entered", "exited",
	"no_memory", "gone", "refused", "unawaited",
	"begun", "declared", "in_module", "freed", "returned",
}

// model.Access says what these mean.
var accessKinds = []string{
	"need_to_device", "need_to_host",
	"stale", "dropped", "unset", "lost", "outside", "unmapped", "too_long", "host_pointer", "device_pointer",
	"freed", "returned", "unawaited",
	"unknown_instruction", "no_memory", "no_room", "gpu",
	"restored",
	"host_read", "host_write", "kernel_write", "values", "first_mapped", "ran",
}

// Records lists the types in the order of their numbers.
var Records = []Record{
	{
		Type: 1, Name: "target", AtEnd: 2,
		Doc: "a target construct",
		Fields: []Field{
			id("id", ""),
			number("kind", "ompt.TargetKind", ""),
			site,
			device,
			id("task", ""),
			id("target_task", ""),
			stack,
		},
	},
	{
		Type: 2, Name: "submit", AtEnd: 1,
		Doc: "the launch of a kernel",
		Fields: []Field{
			id("id", ""),
			id("region", ""),
			number("teams", "uint32", "as requested"),
		},
	},
	{
		Type: 3, Name: "task",
		Doc: "the creation of a task",
		Fields: []Field{
			id("id", ""),
			id("parent", ""),
			flags("ompt.TaskFlags"),
			site,
			stack,
		},
	},
	// The recorder chooses the variant by the optype, so that like operations compress together.
	{
		Type: 4, Variants: 4, Name: "data_op", AtEnd: 3,
		Doc: "an allocation, a copy, or another data operation",
		Fields: []Field{
			id("id", ""),
			id("dest", ""),
			number("optype", "ompt.Optype", ""),
			id("region", ""),
			id("src", ""),
			number("bytes", "uint64", ""),
			site,
			number("src_device", "int32", ""),
			number("dest_device", "int32", ""),
			id("task", "only outside a region"),
			number("variable", "uint32", "the site that names it, or of the piece of data that holds it"),
			number("hashed", "bool", "a content record may follow"),
			number("pinned", "bool", "it allocates pinned host memory"),
			number("stack", "uint32", "only outside a region"),
			{Name: "map_type", GoType: "uint64", Hex: true, Doc: "of its item; 0 if it has none"},
		},
	},
	{
		Type: 8, Name: "depend",
		Doc: "one item of a depend clause",
		Fields: []Field{
			id("task", ""),
			id("address", ""),
			number("type", "ompt.DependenceType", ""),
		},
	},
	{
		Type: 9, Name: "stack",
		Doc:  "a call stack of the thread",
		Text: "32-bit sites, innermost first",
		Fields: []Field{
			number("number", "uint32", "by which the thread's later records name it; "+
				"0 if it is that of the next region or task"),
			number("cut", "bool", "its outer calls are missing"),
		},
	},
	{
		Type: 10, Name: "parallel", AtEnd: 1,
		Doc: "a parallel region",
		Fields: []Field{
			id("id", ""),
			id("task", ""),
			flags("ompt.ParallelFlags"),
			site,
		},
	},
	{
		Type: 11, Name: "implicit", AtEnd: 1,
		Doc: "an implicit task",
		Fields: []Field{
			id("task", ""),
			id("parallel", ""),
			flags("ompt.TaskFlags"),
			number("threads", "uint32", ""),
		},
	},
	{
		Type: 12, Name: "switch",
		Doc: "a thread's move from one task to another",
		Fields: []Field{
			id("prior", ""),
			number("status", "ompt.TaskStatus", ""),
			id("next", ""),
		},
	},
	{
		Type: 13, Name: "wait", AtEnd: 3,
		Doc: "a task's wait at a barrier, taskwait or taskgroup",
		Fields: []Field{
			id("task", ""),
			number("kind", "ompt.SyncKind", ""),
			site,
		},
	},
	{
		Type: 14, Name: "module",
		Doc:  "a program or library",
		Text: "the build id in hex, a NUL, and the path",
		Fields: []Field{
			number("number", "uint64", ""),
			number("size", "int64", "of the file"),
			number("modified", "int64", "in Unix nanoseconds"),
			id("image", "if it is a device's image: where that lies in this file's module"),
		},
	},
	{
		Type: 15, Name: "site",
		Doc:  "the address that a site's number stands for",
		Text: "for a name, the compiler's string",
		Fields: []Field{
			number("number", "uint32", ""),
			number("module", "uint64", ""),
			id("offset", ""),
			number("role", "Role", ""),
			id("address", "at which a piece of data starts in the process"),
			number("bytes", "uint64", "of that piece; or of code, whose each next byte has a number that is 2 higher"),
		},
	},
	{
		Type: 16, Name: "device", AtEnd: 1,
		Doc:  "a device's initialize and finalize",
		Text: "its type",
		Fields: []Field{
			device,
		},
	},
	{
		Type: 17, Name: "load",
		Doc: "the loading of an image",
		Fields: []Field{
			device,
			number("bytes", "uint64", ""),
		},
	},
	{
		Type: 18, Name: "register",
		Doc: "the registration of a callback",
		Fields: []Field{
			number("event", "ompt.Callback", ""),
			number("answer", "ompt.SetResult", ""),
			{Name: "by", GoType: "Registrar", Words: []string{"?", "go", "c"}},
		},
	},
	{
		Type: 19, Name: "control",
		Doc: "a call of omp_control_tool",
		Fields: []Field{
			number("command", "ompt.Command", ""),
		},
	},
	{
		Type: 20, Name: "state",
		Doc: "a step in the recording's end",
		Fields: []Field{
			number("state", "Stage", ""),
			{
				Name:   "detail",
				GoType: "uint64",
				Label:  "errno",
				Doc:    "when stopped, the errno; when finalized, 1 if before the exit; when closed, the exit status",
			},
		},
	},
	{
		Type: 21, Name: "join",
		Doc: "the end of a wait for the regions so far",
		Fields: []Field{
			number("barrier", "bool", "0 for a taskwait or taskgroup"),
		},
	},
	{
		Type: 22, Name: "content",
		Doc: "the hash of what a copy carried, or a step of `OMPTEL_CHECK`",
		Fields: []Field{
			id("id", "the copy's"),
			id("hash", ""),
			{
				Name:   "check",
				GoType: "Check",
				Doc:    "the step, which has only the fields from here on",
				Words:  append([]string{"0"}, checkSteps...),
			},
			device,
			id("mapping", "where it starts on the host"),
			id("host", "where the part starts that the step concerns"),
			number("bytes", "uint64", ""),
			number("changed", "uint64", "how many of those differ from the last copy"),
			id("first", "the first that does"),
			id("last", ""),
			number("unfilled", "uint64", "how many were never copied"),
			number("readable", "bool", "the device's bytes can be compared too"),
			number("variable", "uint32", "of the item"),
			{Name: "map_type", GoType: "uint64", Hex: true},
			number("written", "bool", "of changed data that a kernel is given: the device's bytes have changed too"),
			number("stack", "uint32", "of the call that freed it"),
		},
	},
	{
		Type: 23, Name: "tracing", AtEnd: 1,
		Doc: "the time in which a device sends records",
		Fields: []Field{
			device,
			{
				Name: "driver", GoType: "Driver", Words: drivers,
				Doc: "unless none, its clock and its records have minus this number as their device",
			},
		},
	},
	{
		Type: 24, Name: "clock",
		Doc: "a reading of a device's clock",
		Fields: []Field{
			device,
			number("device_time", "uint64", ""),
			number("time", "int64", "the journal's; 0 if the clock cannot be read"),
			id("translated", "then the seconds of tick 0, as a double"),
			id("translated_later", "and those of tick 2^40"),
		},
	},
	{
		Type: 25, Name: "device_op",
		Doc: "a device's own times of an operation",
		Fields: []Field{
			id("id", "the operation's, or from a driver the call's"),
			number("start", "uint64", "by the device's clock"),
			number("end", "uint64", ""),
			number("optype", "ompt.Optype", "0 for a kernel"),
			number("teams", "uint32", "as granted"),
			device,
			number("threads", "uint32", "in each team"),
			number("stream", "uint32", ""),
		},
	},
	{
		Type: 26, Name: "delivered",
		Doc: "the time up to which a device has delivered the records of its work",
		Fields: []Field{
			device,
			number("until", "int64", "the journal's time; 0 if unknown"),
			number("dropped", "uint64", "records lost since the last such count"),
		},
	},
	{
		Type: 27, Name: "driver_call",
		Doc: "a call by which an operation gave work to a GPU's driver",
		Fields: []Field{
			id("id", "CUPTI's correlation id, or for HSA a count from 2^32"),
			id("operation", ""),
		},
	},
	{
		Type: 28, Name: "cupti_attempt",
		Doc:  "what came of the attempt to use CUPTI",
		Text: "the library's path, a NUL, and any error",
		Fields: []Field{
			{Name: "outcome", GoType: "Cupti", Words: append([]string{"?"}, cuptiOutcomes...)},
			number("version", "int32", "of its CUDA, such as 12090; 0 if unknown"),
			number("driver", "int32", "the newest CUDA that the driver supports"),
		},
	},
	{
		Type: 29, Name: "range", AtEnd: 2,
		Doc:  "a range that the program has named, or without an endpoint a note on ranges",
		Text: "its name, and in a named domain a NUL and that name",
		Fields: []Field{
			id("id", ""),
			{Name: "step", GoType: "Step", Words: append([]string{"?"}, rangeSteps...)},
			id("within", "the enclosing range, or a task or parallel region that lies in it"),
			id("task", ""),
			number("age", "uint64", "nanoseconds since it truly began"),
			number("count", "uint64", ""),
			number("again", "bool", "it only repeats the begin of an open range, which a ring may drop"),
		},
	},
	{
		Type: 30, Name: "item",
		Doc: "one thing that the thread's newest region maps, as libomptel-names.so saw it",
		Fields: []Field{
			id("host", ""),
			number("bytes", "uint64", "0 for a pointer"),
			{
				Name:   "map_type",
				GoType: "uint64",
				Hex:    true,
				Doc: "libomptarget's lowest 16 bits, then one each for an item, a member and a stride; " +
					"0 only says that this library saw the region",
			},
			number("variable", "uint32", "the site that names it"),
			number("mapper_parts", "uint64", "how many things the region's mappers listed; only in a last record of its own"),
		},
	},
	{
		Type: 31, Name: "array", AtEnd: 2,
		Doc:  "the time in which the observer knows host memory as one array, with a begin only on the heap",
		Text: "the 32-bit sites of its allocation, innermost first",
		Fields: []Field{
			id("host", ""),
			number("bytes", "uint64", ""),
		},
	},
	{
		Type: 32, Name: "access",
		Doc: "like reads or writes that the observer has seen",
		Text: "stacks, each ended by a 0: of the access, the value's writer, the directive, the allocation, " +
			"and the mapping that has brought a dropped byte to a kernel",
		Fields: []Field{
			{Name: "what", GoType: "Seen", Words: append([]string{"?"}, accessKinds...)},
			number("device", "int32", "that makes the access, or -1"),
			id("first", "byte"),
			id("last", ""),
			number("bytes", "uint64", "since the last such record"),
			number("times", "uint64", "likewise, counted once between two constructs"),
			id("array", ""),
			number("array_bytes", "uint64", ""),
			id("section", "that is mapped"),
			number("section_bytes", "uint64", ""),
			number("writes", "bool", ""),
			number("in_part", "bool", "a vector instruction read right bytes along with them"),
			number("other", "int32", "the device that has the newer value, or -1"),
			id("values", "a sum of their hashes"),
		},
	},
	{
		Type: 33, Name: "hsa_attempt",
		Doc:  "what came of the attempt to use the HSA runtime's profiling",
		Text: "the setting, the other tool's library, what was unknown, or the status of the call that failed",
		Fields: []Field{
			{Name: "outcome", GoType: "Hsa", Words: append([]string{"?"}, hsaOutcomes...)},
		},
	},
	{
		Type: 34, Name: "declared",
		Doc: "a declare target variable or a requirement of a module that is loaded, as libomptel-names.so saw it",
		Fields: []Field{
			id("host", ""),
			number("bytes", "uint64", ""),
			number("unified_memory", "bool", "it is the requirement of unified shared memory"),
		},
	},
	{
		Type: 35, Name: "mpi", AtEnd: 10,
		Doc: "a call of MPI, or a run of like polls; without an endpoint, how far that has got",
		Fields: []Field{
			number("slot", "uint32", "0, or which of the thread's open runs of polls it is"),
			number("to", "uint32", "at the end: the rank to which it sent, plus 1"),
			number("from", "uint32", "likewise, from which it received"),
			number("to_tag", "uint32", "a number for the tag that it sent"),
			number("from_tag", "uint32", "and for that which it received; 0 for any"),
			{Name: "request", GoType: "uint32", Hex: true, Doc: "that it made or waited for"},
			{Name: "group", GoType: "uint32", Hex: true, Doc: "at a collective's end: a hash of its ranks"},
			number("polls", "uint64", "at the end of a run: how many"),
			number("busy", "uint64", "their nanoseconds"),
			number("age", "uint64", "those since the last"),
			number("name", "uint32", "the site that names the function"),
			flags("uint8"),
			stack,
		},
	},
}

// Enums lists the values that are omptel's own. The others are OMPT's.
var Enums = []Enum{
	{
		Name:   "role",
		Doc:    "what a site's address points to",
		First:  0,
		Values: []string{"call", "pragma", "global", "name", "data", "code"},
	},
	{Name: "registrar", Doc: "the language that registered a callback", First: 1, Values: []string{"go", "c"}},
	{
		Name:   "stage",
		Doc:    "how far a recording's end has come",
		First:  1,
		Values: []string{"finalized", "stopped", "closed"},
	},
	{Name: "cupti", Doc: "what came of the attempt to use CUPTI", First: 1, Values: cuptiOutcomes},
	{Name: "hsa", Doc: "what came of the attempt to use the HSA runtime's profiling", First: 1, Values: hsaOutcomes},
	{Name: "driver", Doc: "whose records give a device's times, where OMPT's do not", First: 0, Values: drivers},
	{Name: "step", Doc: "what a range record says", First: 1, Values: rangeSteps},
	{
		Name:   "check",
		Doc:    "a step in the life of a mapping that is checked, or why it could not be",
		First:  1,
		Values: checkSteps,
	},
	{Name: "seen", Doc: "what the observer has seen, or why it could not", First: 1, Values: accessKinds},
}

// Lookup returns the record that has a type's number, or nil.
func Lookup(recordType int) *Record {
	for i := range Records {
		if Records[i].Type == recordType {
			return &Records[i]
		}
	}
	return nil
}
