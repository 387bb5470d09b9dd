package source

import (
	"debug/dwarf"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// clang writes a lambda's place into the name of each template that is given it.
const lambdaMark = "(lambda at "

var lambdaPlace = regexp.MustCompile(`\(lambda at (.+?):(\d+):(\d+)\)`)

// instance is a function whose template arguments, or those of its class, have a lambda.
type instance struct {
	symbol string
	names  string // of its classes and itself, as clang writes them
}

// instanceOf takes an entry of a unit, and the names with lambdas of the entries around it.
// The result has those names for the entry's children, and a symbol only if the entry is an instance.
func instanceOf(entry *dwarf.Entry, around string) instance {
	in := instance{names: around}
	switch entry.Tag {
	case dwarf.TagSubprogram, dwarf.TagClassType, dwarf.TagStructType:
		if name := stringOf(entry, dwarf.AttrName); strings.Contains(name, lambdaMark) {
			in.names += name
		}
		if in.names != "" {
			in.symbol = stringOf(entry, dwarf.AttrLinkageName)
		}
	}
	return in
}

// namesOf returns a function's name as clang writes it, if that has a lambda.
func (u *unit) namesOf(function string) string {
	if u == nil || u.instances == nil {
		return ""
	}
	if u.instanceNames == nil {
		u.instanceNames = map[string]string{}
		for _, in := range slices.Backward(u.instances()) { // so that the first of a name stays
			u.instanceNames[Spell("", readable(in.symbol))] = in.names
		}
	}
	return u.instanceNames[function]
}

// lambdaOf returns the first lambda that a pragma's function was instantiated on, or nil, and its column.
// The unit may be nil, and the lambda then has only its function.
func lambdaOf(pragma Frame, u *unit) (lambda *Frame, column int) {
	for function := pragma.Function; ; function = lambda.Function {
		holders := holdersIn(function)
		if _, inLambda := holderOf(function); inLambda || len(holders) == 0 {
			return lambda, column
		}
		lambda = &Frame{Function: holders[0]}
		column = 0
		if match := lambdaPlace.FindStringSubmatch(u.namesOf(function)); match != nil {
			lambda.File = strings.TrimPrefix(path.Clean(match[1]), u.dir+"/")
			lambda.Line, _ = strconv.Atoi(match[2])
			column, _ = strconv.Atoi(match[3])
		}
		// A portability layer, such as Kokkos, may wrap the user's lambda in one of its own.
		if !sameLayer(pragma, *lambda) {
			return lambda, column
		}
	}
}

// sameLayer reports whether two functions share their outermost namespace, or have none and share a file.
func sameLayer(a, b Frame) bool {
	namespace := outermostNamespace(a.Function)
	if namespace != outermostNamespace(b.Function) {
		return false
	}
	return namespace != "" || path.Base(a.File) == path.Base(b.File)
}

// outermostNamespace is the first part of a qualified name, which may also be a class, or "" for a plain name.
func outermostNamespace(function string) string {
	parts := nameParts(function)
	if len(parts) == 1 {
		return ""
	}
	return parts[0].name
}
