package source

import "slices"

// Argument is what a run shows of a variable that a kernel is given in mapped memory.
type Argument struct {
	Name       string // the variable's, without a section or a member; "" if it is not known
	InClause   bool   // the name is from there
	Bytes      uint64 // 0 for a section, and for an optional argument that is absent
	HasMembers bool   // further items belong to it, as the data does to a descriptor
}

// NameArguments names those arguments of a site's kernel that can only be one of its Parameters.
func (s *Site) NameArguments(arguments []Argument) {
	for range s.Parameters { // the names from one list may settle those of an earlier one
		for _, list := range s.Parameters {
			nameArguments(list, arguments)
		}
	}
}

// nameArguments takes a list that has some of the arguments' parameters, in their order. It puts each parameter at the
// earliest argument that it can be, and then at the latest. Where those are the same, there is no doubt.
func nameArguments(list []Parameter, arguments []Argument) {
	earliest := place(list, arguments, 1)
	for i, latest := range place(list, arguments, -1) {
		if earliest[i] == latest && !arguments[latest].InClause {
			arguments[latest].Name = list[i].Name
		}
	}
}

// place gives each parameter the next argument that fits it, going forwards (1) or backwards (-1).
// It returns the arguments' indexes, or in both directions nil if some parameter finds none.
func place(list []Parameter, arguments []Argument, step int) []int {
	places := make([]int, len(list))
	i, at := 0, 0
	if step < 0 {
		i, at = len(list)-1, len(arguments)-1
	}
	for ; 0 <= i && i < len(list); at += step {
		if at < 0 || at >= len(arguments) {
			return nil
		}
		if list[i].mayBe(arguments[at], list, arguments) {
			places[i] = at
			i += step
		}
	}
	return places
}

// mayBe reports whether a parameter of a list can be one of the arguments.
func (p Parameter) mayBe(a Argument, list []Parameter, arguments []Argument) bool {
	if slices.ContainsFunc(arguments, func(other Argument) bool { return other.Name == p.Name }) {
		return a.Name == p.Name
	}
	if a.Name != "" {
		// A clause has the name that a use statement gave a module's variable, and the parameter has the module's.
		isTaken := slices.ContainsFunc(list, func(other Parameter) bool { return other.Name == a.Name })
		mayBeOfModule := p.Form != PlainArray || p.Bytes > 0
		if !a.InClause || isTaken || !mayBeOfModule {
			return false
		}
	}
	switch p.Form {
	case PlainArray:
		return !a.HasMembers && (a.Bytes == 0 || p.Bytes == 0 || a.Bytes == p.Bytes)
	case Described:
		return a.HasMembers
	default: // the debug information may leave out a structure's padding
		return a.HasMembers || a.Bytes == 0 || a.Bytes >= p.Bytes
	}
}
