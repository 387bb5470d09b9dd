package fix

import (
	"slices"
	"strings"

	"omptel/internal/source/outline"
)

// What the libraries' functions do with an array. Any other may read it and write it.
var (
	inquiries = outline.Set(`sizeof decltype typeof __typeof__ alignof assert omp_target_is_present
		size empty capacity shape lbound ubound allocated associated present kind storage_size`)
	allocators = outline.Set("malloc calloc realloc aligned_alloc new")
	enders     = outline.Set(`free realloc delete allocate deallocate
		resize reserve assign clear push_back emplace_back pop_back insert erase shrink_to_fit reset release`)
	readers = outline.Set(`printf fprintf snprintf sprintf puts fputs fwrite write memcmp strlen strcmp
		accumulate inner_product max_element min_element equal count find
		MPI_Send MPI_Isend MPI_Ssend mpi_send mpi_isend mpi_ssend`)
	mathematics = outline.Set(`abs fabs sqrt cbrt exp log log10 pow sin cos tan atan atan2
		floor ceil fmin fmax min max isnan`)
	addressMethods = outline.Set("data begin end cbegin cend get")
	elementMethods = outline.Set("at front back")

	specifications = outline.Set(`use integer real double complex logical character type class pointer
		dimension common namelist equivalence`)
)

func allocates(w outline.Words) bool {
	return slices.ContainsFunc(w, func(word string) bool { return allocators[word] })
}

// path is how a name is used, with its members, its subscripts and the parentheses around them.
type path struct {
	start, end int
	method     string // that is called on the name itself
	isElement  bool   // it is memory of the array, and not its address
	isAddress  bool   // that is taken with & or a method
	isInquiry  bool
	subscripts int    // that follow the name itself, with a * before it
	call       string // among whose arguments it is
}

func pathAt(w outline.Words, i int, fortran bool) (p path) {
	p.start, p.end = w.PathAt(i, fortran)
	if w.IsSelected(i+2, fortran) && w.At(i+3) == "(" && !fortran {
		p.method = w[i+2]
	}
	for at := i + 1; w.At(at) == "["; p.subscripts++ {
		_, at = w.Group(at)
	}
	start, end := p.start, p.end
	p.isElement = end > i+1 && !addressMethods[p.method] || w[i:end].Has("[")
	if w.At(start-1) == "*" && w.At(start-2) == "(" && w.At(end) == ")" && w.At(end+1) == "[" { // as in (*p)[i]
		start, end = start-2, end+1
		for p.subscripts++; w.At(end) == "["; p.subscripts++ {
			_, end = w.Group(end)
		}
		p.isElement = true
	}
	open := w.Enclosing(start)
	for ; w.At(open) == "(" && !outline.IsName(w.At(open-1)) && w.At(open-1) != ">"; open = w.Enclosing(open) {
		if _, next := w.Group(open); !p.isElement && (w.At(next) == "[" || w.At(open-1) == "*" && !w.EndsOperand(open-2)) {
			start, end = open, next // as in *(u + i)
			for w.At(end) == "[" {
				_, end = w.Group(end)
				p.isElement = true
				p.subscripts++
			}
		}
	}
	if !fortran && w.At(start-1) == "*" && !w.EndsOperand(start-2) {
		start, p.isElement = start-1, true
		p.subscripts++
	}
	p.isAddress = addressMethods[p.method] && !p.isElement || w.At(start-1) == "&" && !w.EndsOperand(start-2)
	p.isElement = p.isElement && !p.isAddress
	if w.At(open) == "(" {
		p.call = w[open-1]
	}
	for at := open - 2; p.call == ">" && at >= 0; at-- {
		if w.AfterAngles(at+1) == open {
			p.call = w[at]
		}
	}
	if strings.HasSuffix(p.call, "_cast") || keywords[p.call] {
		p.call = ""
	}
	isAsserted := p.call == "assert" && p.isElement
	p.isInquiry = inquiries[p.method] || inquiries[w.At(start-1)] || inquiries[p.call] && !isAsserted
	if p.isElement {
		p.start, p.end = min(p.start, start), end
	}
	return p
}

// usage says what a statement may do to an array, if that is what the name at an index stands for.
func (a *aliases) usage(s *statement, i int, v *outline.Variable) flags {
	w, fortran := s.Words, s.File.IsFortran()
	p := pathAt(w, i, fortran)
	isOwnCall := a.program.Routines(p.call) != nil
	if v != nil && v.Rank > p.subscripts && p.isElement && p.subscripts > 0 { // a row, or one of several pointers
		p.isElement = false
	}
	switch {
	case p.isInquiry, slices.Contains(s.Declares, v), s.Kind == outline.Directive && p.call != "reduction":
		return 0
	case (p.call == "swap" || p.call == "move_alloc") && !p.isElement, p.method == "swap", w.At(p.end) == "=>":
		return rebinds | choose(p.call == "move_alloc", mayEnd, 0)
	case enders[p.method], enders[p.call] && !isOwnCall && !a.isValue(p, v), w.Has("delete"):
		return mayEnd
	case fortran:
		return a.fortranUsage(s, i, p, v)
	case w.IsAssigned(p.start, p.end):
		return a.assignedUsage(w, i, p, v)
	case p.method != "" && !addressMethods[p.method] && !elementMethods[p.method]:
		return choose(a.program.Routines(p.method) != nil, 0, mayRead|mayWrite)
	}
	isAddress := p.isAddress || !p.isElement && v != nil && (v.IsPointer && !v.IsReference || v.Bounds != nil)
	isWalked := s.Kind == outline.Loop && w.At(p.start-1) == ":"
	isExtracted := w.At(p.start-1) == ">>" && !w.Assigns() // from a stream
	switch {
	case isOwnCall: // the callee's own statements say, unless it gets a copy
		return choose(isAddress || !p.isElement && a.isPassedByReference(s, p), 0, mayRead)
	case isWalked, isExtracted, p.call == "swap", a.isAssigningMacro(p.call, s):
		return mayRead | mayWrite
	case p.call != "" && !readers[p.call] && !a.isValue(p, v):
		return mayRead | mayWrite
	}
	return choose(isAddress && p.call == "", 0, mayRead) // an address is only copied or compared
}

// isValue reports whether a path is surely a number, and no row or pointer that a library's function could follow.
func (a *aliases) isValue(p path, v *outline.Variable) bool {
	takesNumbers := p.call == "" || mathematics[strings.TrimSuffix(p.call, "f")] || strings.HasSuffix(p.call, "printf")
	return !p.isAddress && (a.program.IsNumberAt(v, p.subscripts) || p.isElement && takesNumbers)
}

func (a *aliases) assignedUsage(w outline.Words, i int, p path, v *outline.Variable) flags {
	switch {
	case allocates(w) && !p.isElement:
		return mayEnd
	case p.isElement || v == nil || w.At(i+1) == "(":
		return mayRead | mayWrite
	case isResizable(v):
		return mayEnd | mayRead | mayWrite
	case v.IsPointer && (!v.IsReference || v.Rank > 0):
		return rebinds
	}
	return mayRead | mayWrite
}

func (a *aliases) isPassedByReference(s *statement, p path) bool {
	for _, c := range s.Calls() {
		for _, routine := range a.program.Routines(c.Name) {
			for _, parameter := range routine.Declares {
				if !parameter.IsPointer && slices.Equal(c.Argument(parameter), s.Words[p.start:p.end]) {
					return false
				}
			}
		}
	}
	return true
}

var keywords = outline.Set("if while for switch return")

func (a *aliases) isAssigningMacro(name string, s *statement) bool {
	v := a.program.Resolve(name, s)
	return v != nil && v.IsMacro && v.Value.Has("=", "+=", "-=", "*=", "/=", "++", "--")
}

func (a *aliases) fortranUsage(s *statement, i int, p path, v *outline.Variable) flags {
	w := s.Words
	isWholeArgument := w.Is(p.start-1, "(", ",", "=") && w.Is(p.end, ")", ",")
	isGivenAway := w.At(0) == "call" && isWholeArgument && p.call == w.At(1) && !readers[p.call]
	switch {
	case w.At(p.start-1) == "=>":
		return 0
	case a.program.Routines(p.call) != nil && isWholeArgument:
		return choose(hasGaps(w[i+1:p.end]), mayRead|mayWrite, 0) // the compiler may pass a copy then
	case w.At(p.end) == "=" && p.end == i+1 && v != nil && isResizable(v) && a.mayHaveOtherShape(s, w[p.end+1:], v):
		return mayEnd | mayRead | mayWrite
	case w.At(p.end) == "=", w.At(0) == "read", isGivenAway:
		return mayRead | mayWrite
	}
	return mayRead
}

// mayHaveOtherShape reports whether to assign a value may allocate an array anew. It does not if the value is a
// scalar, or has the array itself as an operand.
func (a *aliases) mayHaveOtherShape(s *statement, value outline.Words, array *outline.Variable) bool {
	isArray := value.Has("[", ":", "reshape", "pack", "spread", "transfer") || strings.Contains(value.String(), "(/")
	for i, word := range value {
		_, v := a.keyAt(value, i, s)
		if v == array && value.At(i+1) != "(" && value.Enclosing(i) < 0 {
			return false
		}
		isArray = isArray || v != nil && v.Bounds != nil && value.At(i+1) != "(" || a.program.Routines(word) != nil
	}
	return isArray
}

// hasGaps reports whether what follows a Fortran array's name may pick elements that are not next to each other.
func hasGaps(w outline.Words) bool {
	subscripts, next := w.Group(0)
	if w.At(0) != "(" || !subscripts.Has(":", "::") {
		return false
	}
	isWhole := true
	for _, subscript := range subscripts.Split(",") {
		colons := len(subscript.Split(":")) - 1
		if colons > 1 || subscript.Has("::") || colons == 1 && !isWhole {
			return true
		}
		isWhole = isWhole && subscript.String() == ":"
	}
	return next < len(w)
}
