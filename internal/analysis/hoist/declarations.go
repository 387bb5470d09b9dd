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

// cDeclarations understands a type's words followed by declarators such as *p = q and a[n].
func cDeclarations(w words) (list []declaration) {
	var kind words // the type, without qualifiers
	start := 0
	for ; start < len(w); start++ {
		word := w[start]
		if word == "<" && len(kind) > 0 { // a template's arguments
			for depth := 1; depth > 0 && start+1 < len(w); {
				start++
				depth += map[string]int{"<": 1, ">": -1, ">>": -2}[w[start]]
			}
			continue
		}
		builtIn := cIntegers[word] || cOthers[word]
		if cQualifiers[word] {
			continue
		} else if cStatements[word] || !isName(word) || !builtIn && len(kind) > 0 && w.at(start-1) != "::" {
			break
		}
		kind = append(kind, word)
	}
	if len(kind) == 0 {
		return nil
	}
	integer := !slices.ContainsFunc(kind, func(word string) bool { return !cIntegers[word] })
	builtIn := !slices.ContainsFunc(kind, func(word string) bool { return !cIntegers[word] && !cOthers[word] })
	for _, part := range w.from(start).split(",") {
		d := declaration{variable: &variable{constant: w[:start].has("const", "constexpr")}}
		i := 0
		for ; part.at(i) == "*" || part.at(i) == "&" || part.at(i) == "&&" || cQualifiers[part.at(i)]; i++ {
			if part[i] == "*" {
				d.rank++
			}
			d.reference = d.reference || part[i][0] == '&'
		}
		if !isName(part.at(i)) || cStatements[part[i]] {
			return list
		}
		pointer := d.rank > 0
		for d.name, i = part[i], i+1; part.at(i) == "["; d.rank++ {
			var bound words
			bound, i = part.group(i)
			d.bounds = append(d.bounds, bound...)
		}
		if d.initial = part.from(i); part.at(i) == "=" {
			d.initial = part.from(i + 1)
		}
		d.constant = d.constant && (builtIn || d.rank > 0) // const auto p is a constant pointer, whose elements may be written
		plain := builtIn && !d.reference && !w[:start].has("extern")
		d.scalar, d.integer = plain && d.rank == 0, plain && integer && d.rank == 0
		d.array = !pointer && d.rank > 0 && !d.reference
		d.ownMemory = d.array && plain || builtIn && pointer && d.rank == 1 && isAllocation(d.initial)
		list = append(list, d)
	}
	return list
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
	if !fortranTypes[w.at(0)] {
		return nil
	}
	var attributes, entities words
	if parts := w.split("::"); len(parts) == 2 {
		attributes, entities = parts[0], parts[1]
	} else if len(w.split("=")) > 1 || w.at(1) == "is" || w.at(1) == "default" {
		return nil
	} else if entities = w.from(1); w.at(1) == "*" {
		entities = w.from(3)
	} else if w.at(1) == "(" || w.at(1) == "precision" {
		_, next := w.group(1)
		entities = w.from(next)
	}
	for _, part := range entities.split(",") {
		d := declaration{variable: &variable{name: part.at(0), constant: attributes.has("parameter", "in") && !attributes.has("out")}}
		if i := slices.Index(attributes, "dimension"); part.at(1) == "(" {
			d.bounds, _ = part.group(1)
		} else if i >= 0 {
			d.bounds, _ = attributes.group(i + 1)
		}
		plain := w[0] != "type" && w[0] != "class" && !attributes.has("pointer", "external")
		d.array, d.ownMemory = len(d.bounds) > 0, plain
		d.scalar, d.integer = plain && !d.array, plain && !d.array && w[0] == "integer"
		last := d.bounds.at(len(d.bounds) - 1)
		d.assumedShape = last == ":" && !attributes.has("allocatable", "contiguous")
		d.unmappable = !plain || last == "*" || d.array && attributes.has("optional", "parameter")
		list = append(list, d)
	}
	return list
}

var assignments = set("= += -= *= /= %= &= |= ^= <<= >>= ++ --")

// isChanged reports whether C assigns to the expression from start up to end, or takes its address or a reference to it.
func isChanged(w words, start, end int) bool {
	for w.at(start-1) == "(" && w.at(end) == ")" && !isName(w.at(start-2)) {
		start, end = start-1, end+1
	}
	before, operand := w.at(start-1), w.at(start-2)
	return assignments[w.at(end)] || before == "++" || before == "--" ||
		before == "&" && !isName(operand) && !isNumber(operand) && operand != "]" ||
		before == "=" && (w.at(start-3) == "&" || w.at(start-3) == "&&")
}
