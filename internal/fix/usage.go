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
	enders     = outline.Set(`free realloc delete allocate deallocate move_alloc
		resize reserve assign clear push_back emplace_back pop_back insert erase shrink_to_fit reset release`)
	readers = outline.Set(`printf fprintf snprintf sprintf puts fputs fwrite write memcmp strlen strcmp
		accumulate inner_product max_element min_element equal count find
		MPI_Send MPI_Isend MPI_Ssend mpi_send mpi_isend mpi_ssend`)
	addressMethods = outline.Set("data begin end cbegin cend get")
	elementMethods = outline.Set("at front back")

	specifications = outline.Set("use integer real double complex logical character type class pointer dimension common")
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
	call       string // among whose arguments it is
}

func pathAt(w outline.Words, i int, fortran bool) (p path) {
	p.start, p.end = w.PathAt(i, fortran)
	if w.IsSelected(i+2, fortran) && w.At(i+3) == "(" && !fortran {
		p.method = w[i+2]
	}
	start, end := p.start, p.end
	p.isElement = end > i+1 && !addressMethods[p.method] || w[i:end].Has("[")
	open := w.Enclosing(start)
	for ; w.At(open) == "(" && !outline.IsName(w.At(open-1)) && w.At(open-1) != ">"; open = w.Enclosing(open) {
		if _, next := w.Group(open); !p.isElement && (w.At(next) == "[" || w.At(open-1) == "*" && !w.EndsOperand(open-2)) {
			start, end = open, next // as in *(u + i)
			for w.At(end) == "[" {
				_, end = w.Group(end)
				p.isElement = true
			}
		}
	}
	if !fortran && w.At(start-1) == "*" && !w.EndsOperand(start-2) {
		start, p.isElement = start-1, true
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
	isArgument := p.call != ""
	isOwnCall := isArgument && a.program.Routines(p.call) != nil
	switch {
	case p.isInquiry, slices.Contains(s.Declares, v), s.Kind == outline.Directive && p.call != "reduction":
		return 0
	case enders[p.method], enders[p.call] && !isOwnCall && (!p.isElement || fortran), w.Has("delete"):
		return mayEnd
	case p.call == "swap" && !p.isElement, p.method == "swap", w.At(p.end) == "=>":
		return rebinds
	case fortran:
		return fortranUsage(w, p, isOwnCall)
	}
	isPointer := v != nil && (v.IsPointer && !v.IsReference || v.Bounds != nil) || v == nil && a.pointers[w[i]]
	isAssigned := w.IsAssigned(p.start, p.end) || w.At(p.start-1) == ">>" && w.Has("cin", "in", "file")
	switch {
	case isAssigned && isPointer && !p.isElement && allocates(w):
		return mayEnd
	case isAssigned && isPointer && !p.isElement:
		return rebinds
	case isAssigned, p.call == "swap", p.method != "" && !addressMethods[p.method] && !elementMethods[p.method]:
		return mayRead | mayWrite
	case p.isElement && !a.isAssigningMacro(p.call, s):
		return mayRead
	case isOwnCall && (isPointer || p.isAddress || a.takesReference(p.call)):
		return 0 // the callee's own statements say
	case !isPointer && !p.isAddress && !p.isElement && !isArgument && w.At(p.start-1) != ":", readers[p.call]:
		return mayRead
	case a.program.IsNumber(v) && !p.isAddress && !a.isAssigningMacro(p.call, s):
		return mayRead
	case isArgument, s.Kind == outline.Loop && w.At(p.start-1) == ":":
		return mayRead | mayWrite
	}
	return 0 // its address is copied or compared
}

var keywords = outline.Set("if while for switch return")

func (a *aliases) isAssigningMacro(name string, s *statement) bool {
	v := a.program.Resolve(name, s)
	return v != nil && v.IsMacro && v.Value.Has("=", "+=", "-=", "*=", "/=", "++", "--")
}

func (a *aliases) takesReference(name string) bool {
	return slices.ContainsFunc(a.program.Routines(name), func(routine *statement) bool {
		return slices.ContainsFunc(routine.Declares, func(v *outline.Variable) bool { return v.IsReference })
	})
}

func fortranUsage(w outline.Words, p path, isOwnCall bool) flags {
	isWholeArgument := w.Is(p.start-1, "(", ",", "=") && w.Is(p.end, ")", ",")
	isGivenAway := w.At(0) == "call" && isWholeArgument && p.call == w.At(1) && !readers[p.call]
	switch {
	case w.At(p.start-1) == "=>", isOwnCall && isWholeArgument:
		return 0
	case w.At(p.end) == "=", w.At(0) == "read", isGivenAway:
		return mayRead | mayWrite
	}
	return mayRead
}
