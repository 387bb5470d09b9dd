package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// clang writes a mapped item as ;name;file;line;column;; and flang as ;file;name;line;column;;.
var (
	fortranDesignator = regexp.MustCompile(`^[a-z_][a-z0-9_$%(),: +*-]*$`)
	fortranIncludes   = []string{".inc", ".h", ".fh", ".fi"}
)

// variableNames reads the compiler's strings for an item, of which a structure has one for each member.
func variableNames(lines string) string {
	var names []string
	for line := range strings.SplitAfterSeq(lines, ";;\n") {
		name, rest, _ := strings.Cut(strings.TrimPrefix(line, ";"), ";")
		second, _, _ := strings.Cut(rest, ";")
		isFile := IsFortran(name) || path.IsAbs(name) || slices.Contains(fortranIncludes, path.Ext(name))
		if isFile && fortranDesignator.MatchString(second) {
			name = second
		} else if IsFortran(second) {
			name, _ = ifxsVariable(name)
		}
		// In an included file, flang has only a place in a notation of its own.
		isMadeUp := strings.HasPrefix(name, "loc(fused") || strings.HasPrefix(name, "cmplr.tmp.") // the latter by Intel
		if name != "" && name != "unknown" && !isMadeUp && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Variables takes apart a Site's Variable, which for members of a structure that are allocated as one lists them all.
func Variables(variable string) []string {
	if variable == "" {
		return nil
	}
	var names []string
	depth, start := 0, 0
	for i, c := range variable {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.HasPrefix(variable[i:], ", "):
			names = append(names, variable[start:i])
			start = i + len(", ")
		}
	}
	return append(names, variable[start:])
}

// WithoutSection takes the sections off a variable, as in u[0:n][0:m] or u(1:n,:), and keeps the indices before them.
func WithoutSection(variable string) string {
	depth, start, isSection := 0, 0, false
	for i, c := range variable {
		switch {
		case c == '(' || c == '[':
			if depth == 0 {
				start, isSection = i, false
			}
			depth++
		case c == ':' && depth == 1:
			isSection = true
		case c == ')' || c == ']':
			depth--
			if depth == 0 && isSection && start > 0 {
				return variable[:start]
			}
		}
	}
	return variable
}
