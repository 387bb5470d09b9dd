// Package generated makes random offloading programs, right and wrong, and says what omptel run --accesses must report
// of them. It imports nothing of the product, and follows the manual rather than the product's code.
//
// A Scenario is a list of steps in no particular language (scenario.go). Judge runs one in a model (model.go), which
// knows mappings (mappings.go), values (values.go) and nowait regions (tasks.go). The generator builds right scenarios
// with the model's help (right.go), and spoils them to get wrong ones (wrong.go). WriteC prints them (c.go).
package generated

// Scenario is one function of a program. It shares no array with any other, and leaves nothing mapped.
type Scenario struct {
	Name   string
	Arrays []*Array
	Steps  []Step
}

// Array is a variable of a scenario. It starts as zeros, and its name is unique in the program.
type Array struct {
	Name    string
	Storage Storage
	Size    int // of an element: 1 is a character, 4 an integer and 8 a double
	Len     int
	Device  int // where a Buffer is
}

// Storage is where an array is.
type Storage int

// The kinds of storage.
const (
	Heap Storage = iota
	Stack
	Static
	DeclareTarget
	Buffer // from omp_target_alloc, with no counterpart on the host
)

// Section is the elements of an array from Lo up to, but without, Hi.
type Section struct {
	Array  *Array
	Lo, Hi int
}

func whole(a *Array) Section { return Section{a, 0, a.Len} }

func (s Section) contains(t Section) bool { return s.Array == t.Array && s.Lo <= t.Lo && t.Hi <= s.Hi }

func (s Section) overlaps(t Section) bool { return s.Array == t.Array && s.Lo < t.Hi && t.Lo < s.Hi }

// Step is a statement or a directive. A block is a step that begins it, and a later one that ends it.
type Step struct {
	Op       Op
	Device   int
	Maps     []Map    // at most one for each array
	Accesses []Access // of Host and Kernel
	Buffer   *Array   // the other end of a BufferCopy
	Teams    bool     // a Kernel is teams distribute parallel for
	Twice    bool     // a Kernel is in a loop of two passes
	Nowait   bool
	Depend   bool // it has depend(inout:) on the scenario's one token
}

// Op is what a step does.
type Op int

// The operations. Those from Memcpy to Free take their section, and any direction, from Maps[0].
const (
	Host         Op = iota // the host's own access
	Kernel                 // target
	BeginData              // target data
	EndData                // the end of its block, with the same device and maps
	Enter                  // target enter data
	Exit                   // target exit data
	Update                 // target update
	Memcpy                 // omp_target_memcpy between a section and its mapped copy
	BufferCopy             // omp_target_memcpy between a section and the same elements of a buffer
	Associate              // omp_target_alloc and omp_target_associate_ptr
	Disassociate           // omp_target_disassociate_ptr and omp_target_free
	Free                   // frees a Heap array or a Buffer
	Taskwait
	BeginGroup // taskgroup
	EndGroup
	Return // ends the Stack arrays. Only an Exit may follow, which the caller does
)

// Map is a map clause, or the direction of a copy.
type Map struct {
	Section
	Type   MapType
	Always bool
}

// MapType is OpenMP's word in a map clause.
type MapType string

// The map types.
const (
	To      MapType = "to"
	From    MapType = "from"
	ToFrom  MapType = "tofrom"
	Alloc   MapType = "alloc"
	Release MapType = "release"
	Delete  MapType = "delete"
)

func (t MapType) copiesIn() bool { return t == To || t == ToFrom }

func (t MapType) copiesOut() bool { return t == From || t == ToFrom }

// Access reads or writes each element of a section.
type Access struct {
	Section
	// Value is 0 for a read. A write stores it in every byte, and adds SecondPass in a loop's second pass. No two writes
	// of a scenario have the same.
	Value int
	Via   Via
}

// SecondPass is above every Value, and small enough that the sum is a positive character and makes a finite double.
const SecondPass = 60

// Via is how the host reaches the elements.
type Via int

// The ways of an access. A kernel has only the first.
const (
	Loop          Via = iota
	Library           // memcpy or memset
	File              // fwrite
	MappedPointer     // a loop over what omp_get_mapped_ptr gives for the step's device
)

// Site is a place in a scenario: an access of a step, or with Access -1 the step itself.
type Site struct{ Step, Access int }

// Nowhere is the site of what has no line.
var Nowhere = Site{-1, -1}
