package hoist

import (
	"regexp"
	"slices"
	"strings"
)

var (
	fortranToken   = regexp.MustCompile(`"[^"]*"|'[^']*'|!.*|\.[a-z]+\.|\d+(?:\.\d+)?(?:[ed][-+]?\d+)?(?:_\w+)?|[a-z_][\w$]*|::|=>|\*\*|[=/<>]=|\S`)
	fortranEnds    = set("do if select block associate where forall subroutine function program module submodule procedure interface type")
	fortranSelects = set("select selectcase selecttype selectrank")
	// The directives that apply to the next loop or statement, so that their end may be left out.
	loopDirectives = []string{"do", "loop", "distribute", "simd", "taskloop", "atomic", "tile", "unroll"}
)

// fortranStatements joins continued lines and cuts at semicolons. The words are in lower case.
func fortranStatements(f *file, text string) (list []*statement) {
	continued := false
	for i, line := range strings.Split(strings.ToLower(text), "\n") {
		kind, trimmed := simple, strings.TrimSpace(line)
		if f.fixedForm {
			if line != "" && (line[0] == 'c' || line[0] == '*') {
				line = "!" + line[1:]
			}
			if line = line[:min(len(line), 72)]; len(line) > 5 && (line[:5] == "     " || line[:5] == "!$omp") && !strings.Contains(" 0\t", line[5:6]) {
				line, continued = line[:5]+" "+line[6:], len(list) > 0
			}
			trimmed = strings.TrimSpace(line)
		}
		switch {
		case strings.HasPrefix(trimmed, "!$omp"):
			kind, trimmed = directive, trimmed[len("!$omp"):]
		case strings.HasPrefix(trimmed, "!$ "): // compiled only with OpenMP
			trimmed = trimmed[len("!$"):]
		case strings.HasPrefix(trimmed, "!dir$"):
			kind, trimmed = otherPragma, trimmed[1:]
		case strings.HasPrefix(trimmed, "#"):
			kind, trimmed = preprocessor, trimmed[1:]
		}
		var w words
		for _, word := range fortranToken.FindAllString(trimmed, -1) {
			if word[0] == '"' || word[0] == '\'' {
				word = aString
			}
			if word[0] != '!' {
				w = append(w, word)
			}
		}
		if len(w) == 0 {
			continue
		}
		if kind == preprocessor {
			f.noteMacro(i+1, w)
		}
		continues := w[len(w)-1] == "&"
		parts := slices.DeleteFunc(w, func(word string) bool { return word == "&" }).split(";")
		for n, part := range parts {
			if n > 0 || !continued {
				list = append(list, &statement{kind: kind, first: i + 1, ownLines: true})
			}
			s := list[len(list)-1]
			s.words, s.headEnd, s.last, s.ownLines = append(s.words, part...), i+1, i+1, s.ownLines && len(parts) == 1
		}
		continued = continues
	}
	return list
}

func readFortran(f *file, text string) bool {
	current, labels := f.top, map[*statement]string{} // the label that ends a loop
	closeWith := func(end *statement) {
		current.last, current.ownLines = end.last, current.ownLines && end.ownLines
		current = current.parent
	}
	for _, s := range fortranStatements(f, text) {
		if s.kind == directive {
			addDirective(current, s)
			continue
		}
		label, w := "", s.words
		if isNumber(w.at(0)) {
			label, w = w[0], w[1:]
		}
		if w.at(1) == ":" {
			w = w[2:] // the construct's name
		}
		s.words = w
		first := w.at(0)
		isEnd := len(w) == 1 && first == "end" || first == "end" && fortranEnds[w.at(1)] || strings.HasPrefix(first, "end") && fortranEnds[first[3:]]
		switch {
		case s.kind != simple:
			current.add(s)
		case isEnd && !w.has("="):
			if current == f.top {
				return false
			}
			closeWith(s)
		default:
			current.add(s)
			if s.kind, s.name = fortranKind(w, current); s.kind != simple {
				if current = s; s.kind == repetition && isNumber(w.at(1)) {
					labels[s] = w[1]
				}
				if len(s.around()) > deepest {
					return false
				}
			}
			for label != "" && labels[current] == label {
				s.ownLines = s.ownLines && labels[current.parent] != label
				closeWith(s)
			}
		}
	}
	attachLoops(f.top)
	return current == f.top
}

// fortranKind says what a statement opens.
func fortranKind(w words, parent *statement) (kind statementKind, name string) {
	_, afterGroup := w.group(1)
	procedure := slices.IndexFunc(w, func(word string) bool { return word == "subroutine" || word == "function" })
	switch first := w.at(0); {
	case first == "do" && w.at(1) != "=" && w.at(1) != "(":
		return repetition, ""
	case len(w.split("=")) > 1:
	case procedure >= 0 && isName(w.at(procedure+1)):
		return routine, w[procedure+1]
	case first == "program":
		return routine, "main"
	case first == "module" && w.at(1) == "procedure":
		if !parent.words.has("interface") {
			return routine, w.at(2)
		}
	case first == "module", first == "submodule":
		return container, w[len(w)-1]
	case first == "interface", first == "abstract", first == "type" && w.at(1) != "(" && w.at(1) != "is":
		return container, ""
	case first == "if" && w.at(afterGroup) == "then", fortranSelects[first], first == "block", first == "associate",
		(first == "where" || first == "forall") && afterGroup == len(w):
		return block, ""
	}
	return simple, ""
}

// addDirective adds a directive, or for an end moves the statements since its beginning into that.
func addDirective(parent, s *statement) {
	if s.words.at(0) != "end" {
		parent.add(s)
		return
	}
	name := slices.DeleteFunc(slices.Clone(s.words[1:]), func(word string) bool { return word == "nowait" })
	for i, begin := range slices.Backward(parent.body) {
		if begin.kind == directive && begin.last == begin.headEnd && slices.Equal(directiveName(begin.words), name) {
			for _, inner := range parent.body[i+1:] {
				begin.add(inner)
			}
			begin.last, parent.body = s.last, parent.body[:i+1]
			begin.words = append(begin.words, s.words[1+len(name):]...)
			return
		}
	}
	parent.add(s)
}

// attachLoops moves each statement into the directive before it, if that applies to it and had no end.
func attachLoops(parent *statement) {
	for i := len(parent.body) - 1; i >= 0; i-- {
		s := parent.body[i]
		attachLoops(s)
		applies := s.kind == otherPragma || s.kind == directive && s.words.at(0) != "end" && directiveName(s.words).has(loopDirectives...)
		if applies && len(s.body) == 0 && i+1 < len(parent.body) {
			s.add(parent.body[i+1])
			parent.body = slices.Delete(parent.body, i+1, i+2)
		}
	}
}
