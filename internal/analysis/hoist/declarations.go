package hoist

import "slices"

var (
	cIntegers   = set("int long short unsigned signed size_t ssize_t ptrdiff_t int32_t int64_t uint32_t uint64_t")
	cOthers     = set("double float char bool _Bool void")
	cQualifiers = set("const constexpr static extern register restrict __restrict __restrict__ struct std ::")
	cStatements = set("return goto else delete new throw case using typedef sizeof co_return co_yield co_await namespace")
	allocators  = set("malloc calloc aligned_alloc new")

	fortranTypes = set("integer real double doubleprecision complex logical character type class")
)

func isBuiltIn(word string) bool { return cIntegers[word] || cOthers[word] }

// cType is the type that a declaration begins with.
type cType struct {
	builtIn, integer bool
	constant, extern bool
}

// cDeclarations understands a type's words followed by declarators such as *p = q and a[n].
func cDeclarations(w words) (list []declaration) {
	names, end := cTypeNames(w)
	if len(names) == 0 {
		return nil
	}
	t := cType{
		builtIn:  names.all(isBuiltIn),
		integer:  names.all(func(word string) bool { return cIntegers[word] }),
		constant: w[:end].has("const", "constexpr"),
		extern:   w[:end].has("extern"),
	}
	for _, declarator := range w.from(end).split(",") {
		d, understood := t.declare(declarator)
		if !understood {
			break
		}
		list = append(list, d)
	}
	return list
}

var angleNesting = map[string]int{"<": 1, ">": -1, ">>": -2}

// cTypeNames returns the names in the type that the words begin with, without
// its qualifiers and its template arguments, and the index after the type.
func cTypeNames(w words) (names words, end int) {
	for ; end < len(w); end++ {
		word := w[end]
		// After a first name, another is the variable's, unless it is as in unsigned int or a::b.
		continuesType := len(names) == 0 || isBuiltIn(word) || w.at(end-1) == "::"
		switch {
		case word == "<" && len(names) > 0:
			for depth := 1; depth > 0 && end+1 < len(w); {
				end++
				depth += angleNesting[w[end]]
			}
		case cQualifiers[word]:
		case cStatements[word] || !isName(word) || !continuesType:
			return names, end
		default:
			names = append(names, word)
		}
	}
	return names, end
}

// declare reads one declarator.
func (t cType) declare(w words) (d declaration, understood bool) {
	d.variable = new(variable)
	i := 0
	for ; oneOf(w.at(i), "*", "&", "&&") || cQualifiers[w.at(i)]; i++ {
		switch w[i] {
		case "*":
			d.rank++
		case "&", "&&":
			d.reference = true
		}
	}
	if !isName(w.at(i)) || cStatements[w[i]] {
		return d, false
	}
	pointer := d.rank > 0
	d.name = w[i]
	i++
	for w.at(i) == "[" {
		var bound words
		bound, i = w.group(i)
		d.bounds = append(d.bounds, bound...)
		d.rank++
	}
	if w.at(i) == "=" {
		i++
	}
	d.initial = w.from(i)

	// const auto p is a constant pointer, whose elements may be written.
	d.constant = t.constant && (t.builtIn || d.rank > 0)
	plain := t.builtIn && !d.reference && !t.extern
	d.scalar = plain && d.rank == 0
	d.integer = d.scalar && t.integer
	d.array = !pointer && d.rank > 0 && !d.reference
	d.ownMemory = d.array && plain || t.builtIn && pointer && d.rank == 1 && isAllocation(d.initial)
	return d, true
}

// isAllocation knows malloc(n), (double *)malloc(n), new double[n] and the like.
func isAllocation(w words) bool {
	if w.at(0) == "(" {
		_, next := w.group(0)
		w = w.from(next)
	}
	return allocators[w.at(0)] && (w[0] != "new" || w.at(1) != "(")
}

// fortranDeclarations understands a type and its attributes, followed by entities such as a(n) and n = 4.
func fortranDeclarations(w words) (list []declaration) {
	attributes, entities, declares := cutFortranDeclaration(w)
	if !declares {
		return nil
	}
	plain := !oneOf(w[0], "type", "class") && !attributes.has("pointer", "external")
	for _, entity := range entities.split(",") {
		d := declaration{variable: &variable{name: entity.at(0), ownMemory: plain}}
		if entity.at(1) == "(" {
			d.bounds, _ = entity.group(1)
		} else if i := slices.Index(attributes, "dimension"); i >= 0 {
			d.bounds, _ = attributes.group(i + 1)
		}
		d.constant = attributes.has("parameter", "in") && !attributes.has("out")
		d.array = len(d.bounds) > 0
		d.scalar = plain && !d.array
		d.integer = d.scalar && w[0] == "integer"
		d.assumedShape = d.bounds.last() == ":" && !attributes.has("allocatable", "contiguous")
		d.unmappable = !plain || d.bounds.last() == "*" || d.array && attributes.has("optional", "parameter")
		list = append(list, d)
	}
	return list
}

// cutFortranDeclaration returns attributes, with the type, only for a declaration that has a ::.
func cutFortranDeclaration(w words) (attributes, entities words, declares bool) {
	if !fortranTypes[w.at(0)] {
		return nil, nil, false
	}
	switch parts := w.split("::"); {
	case len(parts) == 2:
		return parts[0], parts[1], true
	case w.assigns(), oneOf(w.at(1), "is", "default"): // the latter are cases of a select type
		return nil, nil, false
	case w.at(1) == "*": // real*8
		return nil, w.from(3), true
	case oneOf(w.at(1), "(", "precision"):
		_, next := w.group(1)
		return nil, w.from(next), true
	}
	return nil, w.from(1), true
}

var assignments = set("= += -= *= /= %= &= |= ^= <<= >>= ++ --")

// isChanged reports whether C assigns to the expression from start up to end,
// or takes its address or a reference to it.
func isChanged(w words, start, end int) bool {
	for w.at(start-1) == "(" && w.at(end) == ")" && !isName(w.at(start-2)) {
		start--
		end++
	}
	before := w.at(start - 1)
	operand := w.at(start - 2)
	assigned := assignments[w.at(end)] || oneOf(before, "++", "--")
	addressed := before == "&" && !isName(operand) && !isNumber(operand) && operand != "]"
	referenced := before == "=" && oneOf(w.at(start-3), "&", "&&")
	return assigned || addressed || referenced
}
