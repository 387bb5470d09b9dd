package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/mistakes"
	"omptel/internal/model"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// observed words mistakes that have been seen to happen: the access, how it came about, and what to change.
// The cases are the arrays of one cause, and the first stands for all.
func observed(all []mistakes.Case) prose.Text {
	c := &all[0]
	if i := slices.IndexFunc(all, func(c mistakes.Case) bool { return c.IsMapped }); i > 0 {
		c = &all[i] // the others are the structures on the way to that
	}
	parts := map[string]prose.Part{
		"access": access(all), "name": arrayName(all), "directive": place(c.Site), "mapped": place(c.MappedAt),
		"written": written(c), "device": fmt.Sprint("device ", max(c.Device, 0)), "origin": origin(*c),
		"bytes": offsets(c), "size": text.Plural(c.Section.Bytes, "byte"), "clause": clause(c),
		"from": update("from", cmp.Or(c.AccessAt(), c.Site), all), "to": update("to", cmp.Or(c.Written, c.Site), all),
		"kernel": place(c.Kernel), "mapping": nameOr(c.MappingName, "a part of it"), "reuse": reuse(c),
		"short": place(c.ShortUpdate), "its": map[bool]string{false: "its", true: "their"}[len(mistakes.Variables(all)) > 1],
	}
	sentences := []prose.Text{prose.Fill(observedWords[c.Form](c), parts)}
	var others []prose.Text
	shown := []*source.Site{all[0].AccessAt()}
	for _, c := range all {
		for _, site := range append([]*source.Site{c.AccessAt()}, c.AlsoAt...) {
			if site != nil && !slices.ContainsFunc(shown, func(old *source.Site) bool { return arrays.SameLine(old, site) }) {
				shown, others = append(shown, site), append(others, place(site))
			}
		}
	}
	if len(others) > 0 {
		const most = 4
		if more := len(others) - most; more > 0 {
			others = append(others[:most], prose.Of("and "+text.Plural(more, "more line")))
		}
		sentences = append(sentences, prose.Of("It also shows at ", prose.Join(others, ", "), "."))
	}
	if all[0].HasMoreArrays {
		sentences = append(sentences, prose.Of("More arrays have this mistake; run again once these are mended."))
	}
	if c.InPart {
		sentences = append(sentences, prose.Of("A vector instruction read them along with right bytes. "+
			"If the source does not read them, a build with -O1 has no such finding."))
	}
	return prose.Sentences(sentences...)
}

var observedWords = map[mistakes.Form]func(*mistakes.Case) string{
	mistakes.StaleOnHost: staleOnHost, mistakes.StaleOnDevice: staleOnDevice, mistakes.Dropped: dropped,
	mistakes.Unset: unset, mistakes.Overwritten: overwritten, mistakes.Outside: outside,
	mistakes.HostPointer: hostPointer, mistakes.Unawaited: unawaited, mistakes.Freed: ended, mistakes.Returned: ended,
	mistakes.Unmapped: func(*mistakes.Case) string {
		return "{access}, in a device's memory that ended at {mapped}. A pointer on the device still leads there. " +
			"Keep the data mapped for as long as kernels use that pointer, or map the pointer again."
	},
	mistakes.TooLong: func(c *mistakes.Case) string {
		what := "The section of {name} at {directive} has {size}, but {bytes} lie beyond its allocation."
		if c.Aborted {
			what += " It overlaps another array, so the runtime aborted the program."
		}
		return what + " Shorten the section, or allocate more."
	},
	mistakes.DevicePointer: func(*mistakes.Case) string {
		return "{access} through a pointer to a device's memory, which is from {mapped}. " +
			"The host plugin allows that, and with a GPU the program faults. " +
			"Use the host's own pointer here, or copy the data with omp_target_memcpy."
	},
	mistakes.Absent: func(*mistakes.Case) string {
		return "The runtime aborted the program here, because the clause with present names {name}, " +
			"which is not on {device}. Map it before this construct, or take the present off."
	},
	mistakes.Extends: func(*mistakes.Case) string {
		return "The runtime aborted the program here, because only a part of {name} is on {device}: " +
			"{mapping} was mapped at {mapped}, and a mapping cannot grow. Map all of it there."
	},
}

func staleOnHost(c *mistakes.Case) string {
	what := "{access}, but {its} newer value is on {device}{written}."
	if c.IsIgnoredMap {
		what += " The map at {directive} copied nothing back, because the data was still mapped ({origin})."
	}
	if c.ShortUpdate != nil {
		return what + " The update at {short} does not reach those bytes. Widen its section, or before the read add {from}."
	}
	return what + " Before the read, add {from}."
}

func staleOnDevice(c *mistakes.Case) string {
	what := "{access} on {device}, but {its} newer value is on the host{written}."
	fix := " After that write and before the kernel at {kernel}, add {to}."
	if c.Other != model.NoDevice {
		what = fmt.Sprintf("{access} on {device}, but {its} newer value is on device %d{written}.", c.Other)
		fix = " Before the kernel at {kernel}, add a target update from that device, and then {to}."
	}
	if c.Kernel == nil {
		fix = " After that write, add {to}."
	}
	if c.Global {
		what += " It is declare target, so no map copies it."
	} else if c.IsIgnoredMap {
		what += " That kernel's map copied nothing, because the data was already present ({origin})."
	}
	if c.ShortUpdate != nil {
		what += " The update at {short} does not reach those bytes."
	}
	return what + fix
}

func dropped(c *mistakes.Case) string {
	what := "{access}, but {its} newer value was dropped on the device{written}."
	if c.Kernel != nil {
		what = "{access}, from the host's old value: the newer one was dropped on the device{written}."
	}
	fix := " Map it with tofrom there."
	if c.Clause != nil && c.Clause.Kind == model.ExitData && !c.Clause.Type.Has(model.MapTo) {
		fix = " Map it with from there."
	}
	if c.Clause != nil && c.Clause.Type.Has(model.MapFrom) {
		return what + " The copy back at {directive} does not reach those bytes. Widen its section."
	}
	return what + " The mapping ended at {directive}{clause}, and nothing was copied back." + fix
}

func unset(c *mistakes.Case) string {
	const what = "{access}, but on {device} nothing has set those bytes{written}."
	const mapped = what + " They are mapped at {directive}{clause}, which copies nothing to the device."
	switch {
	case c.IsRoutine:
		return "{access}, but nothing has set those bytes since {mapped} allocated them on the device. " +
			"Write them in a kernel first, or copy them there."
	case c.Kernel == nil:
		return "{access}, which a copy from the device has filled with bytes that nothing had set there{written}. " +
			"If kernels write only a part of it, map it with tofrom at {directive}, or copy back only that part."
	case c.Other == model.NoDevice:
		return what + " They were mapped before that write ({origin}), and no copy has brought it. " +
			"After the write, add {to}."
	case c.IsIgnoredMap:
		return what + " The map at {directive} copied nothing, because the data was already present ({origin}). " +
			"Map it with to where it is first mapped, or before this kernel add {to}."
	case c.Clause != nil && c.Clause.Type.Has(model.MapTo):
		return what + " The copy at {directive} does not reach them, or brought bytes that were unset themselves. " +
			"Name them in a clause with to."
	case c.Written == nil:
		return mapped + " Map them with to or tofrom there, or write them on the device first."
	}
	return mapped + " Map them with to or tofrom there."
}

func overwritten(c *mistakes.Case) string {
	what := "{access}, and gets an old value: the copy at {directive} overwrote the newer one{written}."
	if c.WrittenIn != nil {
		return what + " Bring that value to the other side before the copy, with a target update; " +
			"or make the copy go the other way, or cover only what has changed."
	}
	return what + " After that write add {to}, or leave those bytes out of the copy."
}

func outside(c *mistakes.Case) string {
	if c.IsRoutine {
		return "{access}, at {bytes} of the {size} that {mapped} allocated on the device. Allocate more, or stay inside."
	}
	return "{access}, at {bytes} of a section that has {size}, which is mapped at {mapped}. " +
		"Widen that section, or keep the kernel inside it."
}

func hostPointer(c *mistakes.Case) string {
	const what = "{access} in the host's memory. The host plugin allows that, and a GPU faults."
	if c.IsMapped {
		return what + " The data is on the device too, but the kernel at {directive} reaches it through " +
			"a pointer that was copied as it is. Map it through that pointer, as in map(s.p[0:n]), to attach it."
	}
	return what + " Map it with its length, at the kernel at {directive} or in a data region around that."
}

func unawaited(*mistakes.Case) string {
	return "{access} without having waited for the nowait region at {directive}, which uses it too{written}. " +
		"Put a taskwait between them, or order them with depend."
}

func ended(c *mistakes.Case) string {
	what, when := "{access}, while it is still mapped (at {mapped}).{reuse}", " Before freeing it, "
	switch {
	case c.Form == mistakes.Returned:
		what = "A function returned with {name} on its stack still mapped (at {mapped}).{reuse}"
		when = " Before the function returns, "
	case c.AccessAt() == nil:
		what = "{name} is freed while it is still mapped (at {mapped}).{reuse}"
	}
	if c.IsRuntimes {
		return what + " LLVM's runtime keeps such a structure mapped, as it does any with a mapper." + when +
			"add a target exit data with the map type delete for it."
	}
	return what + when + "add a target exit data for it, one for each enter data."
}

func reuse(c *mistakes.Case) prose.Text {
	if c.ReusedBy == nil {
		return nil
	}
	effect := ", so the runtime took the old mapping for its own, and copied nothing."
	if c.Aborted {
		effect = ", so the runtime aborted the program."
	}
	return prose.Of(" At ", place(c.ReusedBy.Site), ", ", nameOr(c.ReusedBy.Variable, "another array"),
		" had its address", effect)
}

func place(site *source.Site) prose.Text {
	if site == nil {
		return prose.Of("an unknown place")
	}
	at := prose.At(site)
	at.Words = site.Where() // the headline has the function
	return prose.Of(at)
}

func arrayName(all []mistakes.Case) prose.Text {
	if names := mistakes.Variables(all); len(names) > 0 {
		return prose.Names(names...)
	}
	if at := all[0].AllocatedAt; at != nil {
		return prose.Of("the array that is allocated at ", place(at))
	}
	return prose.Of("data")
}

// access begins a sentence: who does what to which array, and where.
func access(all []mistakes.Case) prose.Text {
	const mostCallers = 3
	c := &all[0]
	who, verb := "The host", " reads "
	switch at := c.AccessAt(); {
	case c.Kernel != nil && c.Form != mistakes.Freed:
		who = "A kernel"
	case at != nil && strings.HasPrefix(at.Callee, "__tgt_"):
		who = "The construct"
	}
	if c.Form == mistakes.Freed {
		verb = " frees "
	} else if c.Writes {
		verb = " writes "
	}
	if c.Form == mistakes.HostPointer && c.Name != "" && !c.IsMapped {
		verb += "through "
	}
	words := prose.Of(who, verb, arrayName(all), " at ", place(c.AccessAt()))
	var remarks, callers []prose.Text
	isFreeItself := c.Form == mistakes.Freed && (c.Callee == "free" || strings.HasPrefix(c.Callee, "operator delete"))
	if c.Callee != "" && !isFreeItself && !strings.HasPrefix(c.Callee, "__kmpc_") {
		remarks = append(remarks, prose.Of("in ", text.Shorten(c.Callee, 40)))
	}
	for i, frame := range c.Access[min(1, len(c.Access)):] {
		if frame.Function != c.Access[i].Function { // else it is the directive around the last
			callers = append(callers, prose.Of(prose.At(frame)))
		}
	}
	if len(callers) > mostCallers {
		callers = append(callers[:mostCallers], prose.Of("…"))
	}
	if len(callers) > 0 {
		remarks = append(remarks, prose.Of("called from ", prose.Join(callers, " < ")))
	}
	if len(remarks) > 0 {
		words = prose.Of(words, " (", prose.Join(remarks, ", "), ")")
	}
	return words
}

// written goes on with a sentence, if it is known where the right value was written.
func written(c *mistakes.Case) prose.Text {
	switch {
	case c.Written == nil:
		return nil
	case c.WrittenIn != nil && c.Form == mistakes.Unset && c.Kernel != nil:
		return prose.Of(" (an earlier mapping or another device has what a kernel wrote at ", place(c.Written), ")")
	case c.WrittenIn != nil:
		return prose.Of(" (a kernel wrote it at ", place(c.Written), ")")
	}
	if c.Form == mistakes.Unset && c.Kernel != nil {
		return prose.Of(" (the host wrote its own copy at ", place(c.Written), ")")
	}
	return prose.Of(" (the host wrote it at ", place(c.Written), ")")
}

func offsets(c *mistakes.Case) string {
	if c.Offsets[0] == c.Offsets[1] {
		return fmt.Sprintf("byte %d", c.Offsets[0])
	}
	return fmt.Sprintf("bytes %d to %d", c.Offsets[0], c.Offsets[1])
}

// clause goes on with a sentence: the map type with which the directive names the array.
func clause(c *mistakes.Case) string {
	switch u := c.Clause; {
	case u == nil || u.Type == 0 || u.Type.Has(model.MapImplicit):
		return ""
	case u.Type.Has(model.MapDelete):
		return " with delete"
	case u.Type.Has(model.MapTo) && u.Type.Has(model.MapFrom):
		return " with tofrom"
	case u.Type.Has(model.MapTo):
		return " with to"
	case u.Type.Has(model.MapFrom):
		return " with from"
	case u.Kind == model.ExitData && c.Form == mistakes.Dropped && u.Site.Line != c.MappedAt.Line:
		return " with release"
	}
	return " with alloc"
}
