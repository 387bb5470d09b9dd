package mistakes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

func variables(cases []*mistake) (names []string) {
	for _, x := range cases {
		all, _ := x.name()
		for _, name := range source.Variables(all) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// explain says what happened to the variables of one form and site, and then what to do.
func explain(cases []*mistake) (sentences []string) {
	for _, x := range cases {
		sentences = append(sentences, x.describe())
	}
	some := func(has func(*mistake) bool) bool { return slices.ContainsFunc(cases, has) }
	switch cases[0].form {
	case ignoredTo:
		sentences = append(sentences, "Before this line, add "+update("to", cases)+".")
	case ignoredFrom:
		if some(func(x *mistake) bool { return x.unsure }) {
			sentences = append(sentences, "omptel cannot see whether a kernel wrote there.")
		}
		return append(sentences, "Just before this exit data, or the end of this target data, add "+update("from", cases)+".")
	case stale:
		sentences = append(sentences, "omptel cannot see whether the kernel read those bytes.",
			"If it does, add "+update("to", cases)+" after the host's write and before this kernel.")
	case lost:
		sentences = append(sentences, "Unless they were meant to be discarded, keep the host's values: add "+update("to", cases)+" after the host's write.")
	}
	return sentences
}

// isPart reports whether copying the whole variable to the device could undo what a kernel has written elsewhere in it.
func (x *mistake) isPart() bool {
	const slack = 16 // of a number that has changed, some bytes may not have
	m := &x.mapping
	return m.given && (x.first-m.start > slack || m.start+m.bytes-x.last > slack)
}

func (x *mistake) describe() string {
	m := &x.mapping
	name, _ := x.name()
	name = cmp.Or(name, "the data")
	changed := fmt.Sprintf("between its bytes %d and %d", x.first-m.start, x.last-m.start)
	if x.first == x.last {
		changed = fmt.Sprintf("in its byte %d", x.first-m.start)
	}
	if m.name != "" && m.name != name {
		changed = strings.Replace(changed, "its ", "", 1) + " of " + m.name
	}
	switch x.form {
	case ignoredTo:
		why := fmt.Sprintf("the host had changed it %s, %s", m.since(), changed)
		if x.unfilled {
			why = "it had never been copied to the device"
		}
		return fmt.Sprintf("This map copied nothing, because %s was already present (%s), although %s.", name, m.origin(), why)
	case ignoredFrom:
		return fmt.Sprintf("This map copied nothing back, because %s was still present (%s), and no later copy fetched the kernel's result.", name, m.origin())
	case stale:
		return fmt.Sprintf("The kernel was given %s (%s), which the host had changed %s, %s.", name, m.origin(), m.since(), changed)
	}
	return fmt.Sprintf("The copy from the device overwrote what the host had changed in %s %s, %s.", name, m.since(), changed)
}

func (m *mapping) origin() string {
	switch {
	case m.global:
		return "it is declare target"
	case m.made != nil:
		return "mapped at " + m.made.Where()
	}
	return "mapped while omptel was not recording"
}

func (m *mapping) since() string {
	switch {
	case m.lastCopy != nil:
		return "since the copy at " + m.lastCopy.Where()
	case m.global:
		return "since the program began"
	case m.made != nil:
		return "since it was mapped at " + m.made.Where()
	}
	return "since the last copy"
}

// update words the directive that copies the cases' variables, and says whose names it has.
func update(direction string, cases []*mistake) string {
	site := cases[0].site
	var elsewhere []string
	for _, x := range cases {
		name, at := x.name()
		if direction == "to" && x.isPart() {
			return "a target update to the device of just the part that the host writes (one of it all would undo what kernels may have written)"
		}
		if name == "" {
			return fmt.Sprintf("a target update %s the device (not every name is known: that needs -g, and in Fortran a map clause)", direction)
		}
		if at.Path() != site.Path() || at.Function != site.Function {
			elsewhere = append(elsewhere, fmt.Sprintf("%s is the name in %s", name, at.Brief()))
		}
	}
	directive := "#pragma omp"
	if source.IsFortran(site.File) {
		directive = "!$omp"
	}
	directive += fmt.Sprintf(" target update %s(%s)", direction, strings.Join(variables(cases), ", "))
	if device := cases[0].mapping.device; device != 0 {
		elsewhere = append(elsewhere, fmt.Sprintf("with this construct's device clause, here device %d", device))
	}
	if len(elsewhere) > 0 {
		directive += " (" + strings.Join(elsewhere, "; ") + ")"
	}
	return directive
}

// Unchecked says what --check could not look at.
func (d *Detector) Unchecked(p *model.Result) (warnings []string) {
	const nothing = "no mapping was checked: "
	switch p.Facts.Text("check") {
	case "no_shim":
		return []string{nothing + "OMPTEL_CHECK needs libomptel-names.so in LD_PRELOAD, as omptel run --check puts it"}
	case "on":
		if d.withoutEMI {
			return []string{nothing + "OMPTEL_CHECK needs the EMI callbacks, which this runtime lacks or OMPTEL_EMI=0 turned off"}
		}
		if d.unseen > 0 {
			warnings = append(warnings, "--check left out "+text.Plural(d.unseen, "region")+" whose map clauses it could not see: it needs LLVM's libomptarget, as a shared library")
		}
	}
	for _, reason := range []struct {
		step       journal.Check
		noun, what string
	}{
		{journal.CheckRefused, "comparison", "the system refuses process_vm_readv"},
		{journal.CheckNoMemory, "mapping", "there was no memory for a copy of the host's data"},
		{journal.CheckGone, "comparison", "the host's memory could not be read, as when it is freed while still mapped"},
		{journal.CheckUnawaited, "transfer", "it cannot tell when data from a GPU has arrived outside a region, or in a nowait region of a pause"},
	} {
		if n := d.unchecked[reason.step]; n > 0 {
			warnings = append(warnings, fmt.Sprintf("--check left out %s: %s", text.Plural(n, reason.noun), reason.what))
		}
	}
	return warnings
}
