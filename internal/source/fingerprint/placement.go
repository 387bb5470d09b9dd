package fingerprint

import (
	"regexp"
	"slices"
	"strings"
)

// otherConstruct matches the argument of an if clause that is not for the target construct.
var otherConstruct = regexp.MustCompile(`^(parallel|simd|teams):[^:]`)

// Placement hashes the clauses by which the target construct on a line may run on the host, and reports whether
// an if is among them. In C it follows the file's own macros. One from another file counts by its name.
func (f *File) Placement(line int) (hash string, hasIf bool) {
	pieces := f.from(line)
	if pieces == nil {
		return "", false
	}
	var directives, foreign []string
	switch {
	case pieces[0].kind == directive:
		directives = []string{pieces[0].text}
	case !f.language.IsFortran():
		call := leadingCall(pieces[0].text)
		directives = targetsIn(append(f.definitionsIn(call), call))
		if name := strings.TrimSpace(outsideClauses(call)); name != strings.ToLower(name) { // else it may be plain code
			foreign = f.foreignMacros(name)
		}
	}
	var kept []string
	for _, text := range directives {
		words := outsideClauses(text)
		for _, part := range append([]string{text}, f.definitionsIn(words)...) {
			clauses, found := placingClauses(part)
			kept = append(kept, clauses...)
			hasIf = hasIf || found
		}
		if strings.Contains(words, "target") && !dataDirective.MatchString(words) {
			foreign = append(foreign, f.foreignMacros(words)...)
		}
	}
	return hashWords(slices.Concat(kept, f.definitionsIn(strings.Join(kept, " ")), foreign)...), hasIf
}

func placingClauses(text string) (kept []string, hasIf bool) {
	// Fortran's pieces have no blanks, so a clause's name is only the end of what stands before its parentheses.
	for rest := strings.ReplaceAll(text, " ", ""); rest != ""; {
		var name, argument string
		name, argument, rest = cutClause(rest)
		switch {
		case strings.HasSuffix(name, "if") && !otherConstruct.MatchString(argument):
			kept = append(kept, "if", strings.TrimPrefix(argument, "target:"))
			hasIf = true
		case strings.HasSuffix(name, "device"), strings.HasSuffix(name, "when"): // when is a metadirective's
			kept = append(kept, "device", argument)
		}
	}
	return kept, hasIf
}

var dataDirective = regexp.MustCompile(`\btarget +(data|enter|exit|update)\b`)

// targetArgument finds a target directive that is an argument, as of _Pragma or of a macro that calls that.
var targetArgument = regexp.MustCompile(`\( ?"?(omp +)?target\b`)

// targetsIn returns the target directives in some macros' calls and definitions.
func targetsIn(texts []string) (directives []string) {
	for _, text := range texts {
		for _, at := range targetArgument.FindAllStringIndex(text, -1) {
			_, argument, _ := cutClause(text[at[0]:])
			directives = append(directives, argument)
		}
	}
	return directives
}

// leadingCall returns the word that a statement begins with, and its arguments: the macro that makes a directive.
func leadingCall(text string) string {
	name, rest, _ := strings.Cut(text, " ")
	if !strings.HasPrefix(rest, "(") {
		return name
	}
	_, arguments, _ := cutClause(rest)
	return name + " (" + arguments + ")"
}

// outsideClauses returns the words that are in no parentheses, which may be macros that stand for whole clauses.
func outsideClauses(text string) string {
	var outside []string
	for strings.Contains(text, "(") {
		var before string
		before, _, text = cutClause(text)
		outside = append(outside, before)
	}
	return strings.Join(append(outside, text), " ")
}

var identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)

// definitionsIn returns the file's definitions of the macros in a text, and of the macros in those.
func (f *File) definitionsIn(text string) (all []string) {
	seen := map[string]bool{}
	for names := identifier.FindAllString(text, -1); len(names) > 0; names = names[1:] {
		if seen[names[0]] {
			continue
		}
		seen[names[0]] = true
		for _, definition := range f.macros[names[0]] {
			all = append(all, definition)
			names = append(names, identifier.FindAllString(definition, -1)...)
		}
	}
	return all
}

// ownWords are those that a target directive has outside its clauses' parentheses, unless a macro is among them.
var ownWords = strings.Fields(`_Pragma pragma omp metadirective when otherwise target teams distribute parallel for
	simd loop aligned allocate bind collapse copyin default defaultmap depend device device_type dist_schedule
	dyn_groupprivate firstprivate has_device_addr if in_reduction is_device_ptr lastprivate linear map nontemporal
	nowait num_teams num_threads ompx_attribute ompx_bare ompx_dyn_cgroup_mem order ordered priority private proc_bind
	reduction safelen schedule shared simdlen thread_limit uses_allocators`)

// foreignMacros returns the names in a text that are neither OpenMP's nor defined in the file.
func (f *File) foreignMacros(text string) []string {
	if f.language.IsFortran() {
		return nil
	}
	return slices.DeleteFunc(identifier.FindAllString(text, -1), func(name string) bool {
		return slices.Contains(ownWords, name) || f.macros[name] != nil
	})
}

// macrosOf returns what follows each name in its definitions, of which conditional code may have several.
func macrosOf(pieces []piece) map[string][]string {
	macros := map[string][]string{}
	for _, p := range pieces {
		if rest, found := strings.CutPrefix(p.text, "# define "); found {
			name, definition, _ := strings.Cut(rest, " ")
			macros[name] = append(macros[name], definition)
		}
	}
	return macros
}

// cutClause returns what stands before the first parentheses, what they hold, and what follows them.
func cutClause(text string) (before, inside, after string) {
	before, text, _ = strings.Cut(text, "(")
	depth := 1
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return before, text[:i], text[i+1:]
		}
	}
	return "", "", ""
}
