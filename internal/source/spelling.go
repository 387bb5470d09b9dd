package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// This file spells the names of functions, and takes those of C++ apart.

var (
	// The demangler's 4ul, where the user wrote 4.
	suffixedNumber = regexp.MustCompile(`([< -]\d+)(?:ull|ul|ll|u|l)\b`)
	// A lambda's type, as the demangler and as clang write it.
	closurePattern = regexp.MustCompile(`\$_\d+\b|\{lambda[(<]|\(lambda at `)
	// The operators whose signs are not brackets.
	anglesOfOperator = regexp.MustCompile(`^operator(?:<=>|<<=?|>>=?|[<>]=?|->\*?)`)

	// flang's symbols: _QMmoduleFhostPprocedure, where all but the tags is lower case.
	fortranSymbol = regexp.MustCompile(`^_Q(?:[MSFPE][a-z0-9_$]*)+$`)
	fortranTags   = regexp.MustCompile(`[A-Z]+`)
)

// readable turns a symbol into the name of the function that the user wrote.
func readable(symbol string) string {
	name := withoutSuffixes(symbol)
	if match := kernelPattern.FindStringSubmatch(name); match != nil {
		name = match[1]
	}
	switch {
	case name == flangsMain:
		return "main"
	case fortranSymbol.MatchString(name):
		return strings.TrimPrefix(fortranTags.ReplaceAllString(name[len("_Q"):], "::"), "::")
	}
	const longest = 15 // as a power of two; a portability layer puts the lambda after kilobytes of policies
	return demangle.Filter(name, demangle.NoParams, demangle.MaxLength(longest))
}

// withoutSuffixes cuts a symbol at its dot. The compiler names an outlined body after its function, or after nothing.
func withoutSuffixes(symbol string) string {
	name, _, _ := strings.Cut(symbol, intelsBody)
	before, _, hasDot := strings.Cut(name, ".")
	if hasDot && (ifxSymbol.MatchString(name) || kernelPattern.MatchString(name)) { // ifx's, in a submodule
		return name
	}
	return before
}

// Spell returns omptel's spelling of a function of a file, from the demangler's or the linker's.
func Spell(file, function string) string {
	if IsFortran(file) {
		return fortranProcedure(function)
	}
	function = suffixedNumber.ReplaceAllString(function, "$1")
	for strings.Contains(function, "> >") {
		function = strings.ReplaceAll(function, "> >", ">>")
	}
	return function
}

// fortranProcedure drops the underscore that the linker's name of an external procedure ends in.
func fortranProcedure(name string) string {
	if strings.Contains(name, "::") {
		return name
	}
	return strings.TrimSuffix(name, "_")
}

// splitName cuts a C++ name at each separator that is outside all brackets.
func splitName(name, separator string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case depth == 0 && strings.HasPrefix(name[i:], separator):
			parts = append(parts, name[start:i])
			start = i + len(separator)
			i = start - 1
		case c == 'o' && strings.HasPrefix(name[i:], "operator"):
			i += max(0, len(anglesOfOperator.FindString(name[i:]))-1)
		case strings.IndexByte("<({[", c) >= 0:
			depth++
		case strings.IndexByte(">)}]", c) >= 0:
			depth = max(0, depth-1)
		}
	}
	return append(parts, name[start:])
}

// namePart is one part of a qualified name, such as View<double>. The arguments are those of a template.
type namePart struct{ name, arguments string }

func (s namePart) isClosure() bool {
	at := closurePattern.FindStringIndex(s.name)
	return at != nil && at[0] == 0
}

// nameParts takes a qualified name apart, and drops the parameters of its functions.
func nameParts(qualified string) (list []namePart) {
	for _, part := range splitName(qualified, "::") {
		if rest, isCallOperator := strings.CutPrefix(part, "operator()"); isCallOperator {
			part = "operator()" + splitName(rest, "(")[0]
		} else if !strings.HasPrefix(part, "(") { // as (anonymous namespace) does
			part = splitName(part, "(")[0]
		}
		name := splitName(part, "<")[0]
		arguments := strings.TrimSuffix(strings.TrimPrefix(part[len(name):], "<"), ">")
		list = append(list, namePart{name, arguments})
	}
	return list
}

// joinName puts a name together again, with the template arguments that keep accepts.
func joinName(list []namePart, keep func(arguments string) bool) string {
	parts := make([]string, len(list))
	for i, s := range list {
		parts[i] = s.name
		if s.arguments != "" && keep(s.arguments) {
			parts[i] += "<" + s.arguments + ">"
		}
	}
	return strings.Join(parts, "::")
}

// lastName is a function's name without its scopes, template arguments and ABI tags.
func lastName(function string) string {
	parts := nameParts(function)
	name, _, _ := strings.Cut(parts[len(parts)-1].name, "[abi:")
	return name
}

// WithoutTemplateArguments returns a function's name without any template arguments: Solver::run for Solver<4>::run.
func WithoutTemplateArguments(function string) string {
	if !strings.Contains(function, "<") {
		return function
	}
	return joinName(nameParts(function), func(string) bool { return false })
}

// holderOf returns the function that holds a lambda, given the name of the lambda's type or body.
// That is "" for a lambda outside any function. For any other name it returns the name and false.
func holderOf(name string) (holder string, isLambda bool) {
	if !closurePattern.MatchString(name) {
		return name, false
	}
	list := nameParts(name)
	i := slices.IndexFunc(list, namePart.isClosure)
	if i < 0 {
		return name, false
	}
	return joinName(list[:i], func(string) bool { return true }), true
}

// holdersIn returns the holder of each lambda among a name's template arguments, at any depth.
func holdersIn(name string) (holders []string) {
	for _, s := range nameParts(name) {
		for _, argument := range splitName(s.arguments, ", ") {
			if holder, isLambda := holderOf(argument); isLambda {
				holders = append(holders, holder)
			} else if closurePattern.MatchString(argument) {
				holders = append(holders, holdersIn(argument)...)
			}
		}
	}
	return holders
}

// ShortName is a function's name for people, without the names that compilers make up for lambdas.
// A lambda's body is "lambda in main", and a template that was given a lambda has no arguments.
func ShortName(function string) string {
	if !strings.ContainsAny(function, "${(") || !closurePattern.MatchString(function) {
		return function
	}
	if holder, isLambda := holderOf(function); isLambda {
		return lambdaIn(holder)
	}
	return joinName(nameParts(function), func(arguments string) bool { return !closurePattern.MatchString(arguments) })
}

func lambdaIn(holder string) string {
	if holder == "" {
		return "lambda"
	}
	return "lambda in " + ShortName(holder)
}
