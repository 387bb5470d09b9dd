package hoist

import (
	"slices"
	"strings"
)

// spell words a mapping in the names that hold at the loop.
func (k *walk) spell(m *mapping) (string, *Refusal) {
	root := m.variable.root()
	if root.file.fortran && root != m.variable {
		// A dummy's bounds are not the caller's, so this maps the whole array, which must not come back partly undefined.
		whole := len(m.section) == 0
		for v := m.variable; v != root; v = v.value[0].variable {
			if whole = whole && v.assumedShape; root.assumedShape && !v.assumedShape {
				return "", &Refusal{Reason: MayBeCopy, Name: v.name, Other: root.name}
			}
		}
		if !whole && m.from && !m.to {
			return "", &Refusal{Reason: MayBePart, Name: m.variable.name, Other: root.name}
		}
		return root.name, nil
	}
	if len(m.section) == 0 && !m.variable.array || m.variable.rank != root.rank {
		return "", &Refusal{Reason: UnknownCode, Name: m.variable.name, At: where(m.file, m.construct.first)}
	}
	section, refusal := k.expand(m.section, m, 0)
	return root.name + section.String(), refusal
}

// expand replaces the variables of callees by what they were given.
func (k *walk) expand(terms []term, m *mapping, depth int) (out words, refusal *Refusal) {
	const longest = 200
	for i, t := range terms {
		v := t.variable
		defined, isMacro := m.file.macros[t.word]
		switch {
		case len(out) > longest || depth > deepest:
			return nil, &Refusal{Reason: SizeTooLong, Name: m.variable.name}
		case isMacro && defined.isNumber && m.file == k.names.file && defined.line < k.loop.first,
			isNumber(t.word) && !strings.ContainsAny(t.word, ".eE"), isArithmetic(t.word), cIntegers[t.word] && v == nil,
			depth == 0 && strings.Contains("[:,]", t.word):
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
			alone := len(terms) == 1 || i > 0 && i+1 < len(terms) && strings.Contains("[:(", terms[i-1].word) && strings.Contains(":])", terms[i+1].word)
			if len(value) > 1 && !alone {
				value = slices.Concat(words{"("}, value, words{")"})
			}
			out = append(out, value...)
		default:
			return nil, &Refusal{Reason: SizeUnknown, Name: m.variable.name, Other: t.word}
		}
	}
	return out, nil
}
