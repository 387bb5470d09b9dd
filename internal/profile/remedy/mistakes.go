package remedy

import (
	"fmt"
	"slices"

	"omptel/internal/analysis/mistakes"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
)

// mistakeWords has, for each form, what happened to one variable, and what to do about all of them.
var mistakeWords = []struct{ what, fix, direction string }{
	mistakes.IgnoredTo: {
		what: "This map copied nothing, because {name} was already present ({origin}), although {why}.",
		fix:  "Before this line, add {update}.", direction: "to",
	},
	mistakes.IgnoredFrom: {
		what: "This map copied nothing back, because {name} was still present ({origin}), " +
			"and no later copy fetched the kernel's result.",
		fix: "Just before this exit data, or the end of this target data, add {update}.", direction: "from",
	},
	mistakes.Stale: {
		what: "The kernel was given {name} ({origin}), which the host had changed {change}.",
		fix: "omptel cannot see whether the kernel read those bytes. " +
			"If it does, add {update} after the host's write and before this kernel.", direction: "to",
	},
	mistakes.Lost: {
		what: "The copy from the device overwrote what the host had changed in {name} {change}.",
		fix: "Unless they were meant to be discarded, keep the host's values: " +
			"add {update} after the host's write.", direction: "to",
	},
}

// Mistakes says what happened to the variables of one site, form by form, and what to do.
func Mistakes(all []mistakes.Case) prose.Text {
	if !all[0].Form.IsInferred() {
		return observed(all)
	}
	var sentences []prose.Text
	for form, words := range mistakeWords {
		cases := slices.DeleteFunc(slices.Clone(all), func(c mistakes.Case) bool { return int(c.Form) != form })
		if len(cases) == 0 {
			continue
		}
		for _, c := range cases {
			sentences = append(sentences, prose.Fill(words.what, partsOf(c)))
		}
		if slices.ContainsFunc(cases, func(c mistakes.Case) bool { return c.Unsure }) {
			sentences = append(sentences, prose.Of("omptel cannot see whether a kernel wrote there."))
		}
		fix := map[string]prose.Part{"update": update(words.direction, cases[0].Site, cases)}
		sentences = append(sentences, prose.Fill(words.fix, fix))
	}
	return prose.Sentences(sentences...)
}

func partsOf(c mistakes.Case) map[string]prose.Part {
	change := prose.Of(since(c), ", ", changedBytes(c))
	why := prose.Of("the host had changed it ", change)
	if c.Unfilled {
		why = prose.Of("it had never been copied to the device")
	}
	return map[string]prose.Part{"name": nameOr(c.Name, "the data"), "origin": origin(c), "change": change, "why": why}
}

// changedBytes counts from the mapping's start, so it names the mapping where that is not the variable.
func changedBytes(c mistakes.Case) prose.Text {
	its, of := "its ", prose.Text{}
	if c.MappingName != "" && c.MappingName != c.Name {
		its, of = "", prose.Of(" of ", prose.Names(c.MappingName))
	}
	if c.First == c.Last {
		return prose.Of(fmt.Sprintf("in %sbyte %d", its, c.First), of)
	}
	return prose.Of(fmt.Sprintf("between %sbytes %d and %d", its, c.First, c.Last), of)
}

func origin(c mistakes.Case) string {
	switch {
	case c.Global:
		return "it is declare target"
	case c.MappedAt != nil:
		return "mapped at " + c.MappedAt.Where()
	}
	return "mapped while omptel was not recording"
}

func since(c mistakes.Case) string {
	switch {
	case c.LastCopyAt != nil:
		return "since the copy at " + c.LastCopyAt.Where()
	case c.Global:
		return "since the program began"
	case c.MappedAt != nil:
		return "since it was mapped at " + c.MappedAt.Where()
	}
	return "since the last copy"
}

// update words the directive that copies the cases' variables at a site, and says whose names it has.
func update(direction string, site *source.Site, cases []mistakes.Case) prose.Text {
	var remarks []prose.Text
	var elsewhere []mistakes.Case
	for _, c := range cases {
		switch {
		case direction == "to" && c.IsPart:
			return prose.Of("a target update to the device of just the part that the host writes " +
				"(one of it all would undo what kernels may have written)")
		case c.Name == "":
			return prose.Of("a target update " + direction + " the device " +
				"(not every name is known: that needs -g, and in Fortran a map clause)")
		case c.Global && !c.Form.IsInferred(): // it has its own name
		case c.NamedAt.Path() != site.Path() || c.NamedAt.Function != site.Function:
			elsewhere = append(elsewhere, c)
		}
	}
	if len(elsewhere) == 1 {
		c := elsewhere[0]
		remarks = append(remarks, prose.Of(prose.Names(c.Name), " is the name in ", prose.At(c.NamedAt)))
	} else if len(elsewhere) > 1 {
		remarks = append(remarks, prose.Of("with names from ", prose.At(elsewhere[0].NamedAt)))
	}
	sentinel := "#pragma omp"
	if source.IsFortran(site.File) {
		sentinel = "!$omp"
	}
	words := prose.Of(sentinel+" target update "+direction+"(", prose.Names(mistakes.Variables(cases)...), ")")
	if device := cases[0].Device; device > 0 {
		whose := map[bool]string{true: "this construct's", false: "its"}[cases[0].Form.IsInferred()]
		remarks = append(remarks, prose.Of(fmt.Sprintf("with %s device clause, here device %d", whose, device)))
	}
	if len(remarks) > 0 {
		words = prose.Of(words, " (", prose.Join(remarks, "; "), ")")
	}
	return words
}
