package hoist

// This file knows the names of OpenMP's directives, which are alike in all languages.

var standAlone = set(`barrier taskwait taskyield flush cancel cancellation depobj scan interop
	threadprivate declare requires error nothing`)

// standsAlone reports whether a directive applies to no statement.
func standsAlone(w words) bool {
	return standAlone[w.at(0)] || w.at(0) == "target" && oneOf(w.at(1), "update", "enter", "exit")
}

// directiveWords may follow the first word of a directive's name.
var directiveWords = set(`target data enter exit update teams distribute parallel do for simd loop
	task taskloop single master masked workshare workdistribute sections`)

// directiveName returns the words before the clauses.
func directiveName(w words) words {
	n := min(1, len(w))
	for directiveWords[w.at(n)] {
		n++
	}
	return w[:n]
}
