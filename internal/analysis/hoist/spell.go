package hoist

import (
	"slices"
	"strings"
)

// spell words a mapping in the names that hold at the loop.
func (k *walk) spell(m *mapping) (string, *Refusal) {
	root := m.variable.root()
	if root.file.fortran && root != m.variable {
		return spellDummy(m)
	}
	if len(m.section) == 0 && !m.variable.array || m.variable.rank != root.rank {
		return "", &Refusal{Reason: UnknownCode, Name: m.variable.name, At: where(m.file, m.construct.first)}
	}
	section, refusal := k.expand(m.section, m, 0)
	return root.name + section.String(), refusal
}

// spellDummy is spell for one of Fortran's dummy arguments. Its bounds are not the
// caller's, so the whole array is mapped, which must not come back partly undefined.
func spellDummy(m *mapping) (string, *Refusal) {
	root := m.variable.root()
	whole := len(m.section) == 0
	for v := m.variable; v != root; v = v.value[0].variable {
		if root.assumedShape && !v.assumedShape {
			return "", &Refusal{Reason: MayBeCopy, Name: v.name, Other: root.name}
		}
		whole = whole && v.assumedShape
	}
	if !whole && m.from && !m.to {
		return "", &Refusal{Reason: MayBePart, Name: m.variable.name, Other: root.name}
	}
	return root.name, nil
}

// expand replaces the variables of callees by what they were given.
func (k *walk) expand(terms []term, m *mapping, depth int) (out words, refusal *Refusal) {
	const longest = 200
	for i, t := range terms {
		v := t.variable
		switch {
		case len(out) > longest || depth > deepest:
			return nil, &Refusal{Reason: SizeTooLong, Name: m.variable.name}
		case k.holdsAtLoop(t, m.file), depth == 0 && oneOf(t.word, "[", ":", ",", "]"):
			out = append(out, t.word)
		case v != nil && v.assigned:
			return nil, &Refusal{Reason: SizeChanges, Name: m.variable.name, Other: v.name}
		case v != nil && v.integer && k.isVisible(v):
			out = append(out, v.name)
		case v != nil && v.integer && len(v.value) > 0:
			value, refusal := k.expand(v.value, m, depth+1)
			if refusal != nil {
				return nil, refusal
			}
			if len(value) > 1 && isOperand(terms, i) {
				value = slices.Concat(words{"("}, value, words{")"})
			}
			out = append(out, value...)
		default:
			return nil, &Refusal{Reason: SizeUnknown, Name: m.variable.name, Other: t.word}
		}
	}
	return out, nil
}

// holdsAtLoop reports whether a term of a file is a piece of integer arithmetic that means the same before the loop.
func (k *walk) holdsAtLoop(t term, in *file) bool {
	defined := in.macros[t.word]
	isConstant := defined.isNumber && in == k.names.file && defined.line < k.loop.first
	isInteger := isNumber(t.word) && !strings.ContainsAny(t.word, ".eE")
	isType := cIntegers[t.word] && t.variable == nil // of a cast
	return isConstant || isInteger || isType || isArithmetic(t.word)
}

// isOperand reports whether a term is a part of a larger expression, so that what replaces it needs parentheses.
func isOperand(terms []term, i int) bool {
	if i == 0 || i == len(terms)-1 {
		return len(terms) > 1
	}
	return !oneOf(terms[i-1].word, "[", ":", "(") || !oneOf(terms[i+1].word, ":", "]", ")")
}
