package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/hoist"
	"omptel/internal/model"
	"omptel/internal/source"
	"omptel/internal/text"
)

type situation struct {
	kind  Kind
	cause Cause
}

const unseen = " omptel cannot see what a library does through a device pointer; only with names, which omptel run records, does it see whether a construct gives one out. "

// remedies has the words for each situation, but for the one that hoist words.
// DATA stands for the variables, LOOP for the loop, and SHARE for words such as "20 of 100 copies".
// A cause without words has those of Plain.
var remedies = map[situation]string{
	{RepeatedAlloc, ByRoutine}: "Allocate once, before LOOP, and reuse the memory.",
	{RepeatedAlloc, Unstructured}: "Move this enter data of DATA before LOOP, and its exit data after it. " +
		"Whatever the host reads or changes in that loop then needs a target update.",
	{RepeatedAlloc, SizeVaries}: "The size of DATA changes from one time to the next. Keep one buffer of the largest size, on the host and on the device, " +
		"from before LOOP, and copy the part in use with target update.",
	{RepeatedAlloc, Private}: "DATA is firstprivate, so each kernel gets a new copy, whatever is mapped. If the kernel does not change it, " +
		"give it the map type to in place of firstprivate, and have it mapped around LOOP.",
	{RepeatedAlloc, FewBytes}: "These are scalars, such as a reduction's, for which each region allocates and copies. Their number matters here: " +
		"fuse regions, or keep DATA mapped around LOOP and update it where the host needs it.",
	{RepeatedAlloc, Descriptor}: "These are the descriptors of Fortran's arrays, which the compiler maps for each region. Their number matters here: " +
		"fuse regions, or give the arrays an explicit shape, which needs none.",
	{RepeatedAlloc, Arguments}: "This is the kernel's small firstprivate data, such as a lambda and what it captures. Its number matters here: fuse regions.",

	{UnusedAlloc, Plain}:  "No kernel ran and no copy read DATA while it was on the device: remove the mapping, or move the kernels inside it.",
	{UnusedAlloc, Unseen}: "No kernel ran and no copy read DATA while it was on the device." + unseen + "If nothing uses it that way, the memory is not needed.",

	{UnusedTransfer, Plain}: "No kernel ran before DATA was overwritten or freed: remove this copy, or give it the map type alloc.",
	{UnusedTransfer, Unseen}: "No kernel ran and no copy read DATA before it was overwritten or freed." + unseen +
		"If nothing uses it that way, this copy is not needed.",
	{UnusedTransfer, NotGiven}: "This copies DATA to the device, and no kernel of this run was given it. If that is so for every input, take it out of this construct.",

	{DuplicateTransfer, Plain}: "This copy brings the same bytes of DATA as the last one did. Unless the receiving side has changed them since, it is not needed while the data stays mapped.",
	{DuplicateTransfer, Mostly}: "SHARE of DATA brought the same bytes as the one before. The others brought new ones, so this copy is needed: " +
		"skip it only where the program knows that nothing has changed.",
	{RoundTrip, Mostly}: "SHARE brought DATA back with the bytes that it left with. The others brought new ones, so this copy is needed: " +
		"skip it only where the program knows that nothing has changed.",
	{DuplicateTransfer, NoKernelBetween}: "DATA came from the device already, and no kernel has run since. Unless the host has changed it and wants it back, " +
		"skip the copy in that case.",
	{DuplicateTransfer, Unseen}: "DATA came from the device already, and no kernel has run since." + unseen +
		"If nothing has changed it on either side, the second copy is not needed.",

	{RoundTrip, Plain}:      "This copy brings DATA back with the bytes that it left with. If the program is right, and that is so for every input, one of the two copies is not needed: keep it on the device, or map it one way.",
	{Leak, Plain}:           "Release DATA after its last use, by a target exit data with the map type release, or by omp_target_free. That is its name here; a pointer may have been swapped since.",
	{SmallTransfers, Plain}: "Gather the pieces, and copy them in one go.",
	{SingleTeam, Plain}: "This kernel runs on one team, and so on one of a GPU's many multiprocessors. If its loop's iterations are independent, " +
		"use target teams distribute parallel for (in Fortran, parallel do), without num_teams(1).",
}

// minorWords are for minor findings. One that is repeated often enough to matter has its words in remedies.
var minorWords = map[Cause]string{
	FewBytes:   "These are a few bytes at a time, as with a reduction's scalar or an attached pointer, and cost little.",
	Descriptor: "These are the descriptors of Fortran's arrays, which the compiler maps by itself. They need no change.",
	Seldom:     "Only SHARE brought nothing new. The others did, so this copy is needed.",
	Arguments:  "This is the kernel's small firstprivate data, such as a lambda and what it captures. It needs no change.",
}

// Adviser words remedies. It remembers the loops that it has found. The zero value is ready.
type Adviser struct{ loops map[reached]Loop }

// Loop is what repeats a construct. The zero value is an unknown one.
type Loop struct {
	Site *source.Site // the call or the pragma that it holds
	Nest string       // equal for the constructs of one nest of loops
}

// reached is a site as one stack reaches it.
type reached struct {
	site  *source.Site
	stack *model.Stack
}

// frames begins with the construct itself, even where the site is a wrapper's caller, because the parts have its names.
func (r reached) frames() []*source.Site {
	if frames := r.stack.Frames(); len(frames) > 0 {
		return frames
	}
	return []*source.Site{r.site}
}

func (a *Adviser) loopOf(r reached) Loop {
	loop, known := a.loops[r]
	if !known {
		if a.loops == nil {
			a.loops = map[reached]Loop{}
		}
		frames := r.frames()
		if loop.Site = hoist.Loop(frames); loop.Site != nil {
			loop.Nest = hoist.Nest(frames, loop.Site)
		}
		a.loops[r] = loop
	}
	return loop
}

// Loop returns the loop that repeats most of a finding.
func (a *Adviser) Loop(f *Finding, link Link) Loop {
	if len(f.Parts) == 0 || f.Kind != RepeatedAlloc && f.Kind != DuplicateTransfer && f.Kind != RoundTrip {
		return Loop{}
	}
	heaviest := slices.MaxFunc(f.Parts, func(a, b *Part) int { return cmp.Compare(a.Cost.Over(link), b.Cost.Over(link)) })
	return a.loopOf(reached{f.Site, heaviest.Stack})
}

// topic is what one sentence or paragraph of a remedy is about.
type topic struct {
	cause      Cause
	loop       Loop
	variables  []string
	constructs []hoist.Construct
	places     []string // of the constructs

	repeats, copies uint64
}

// Remedy says what to change about some findings of one kind.
func (a *Adviser) Remedy(all ...*Finding) string {
	const mostTopics = 4
	first := all[0]
	if first.Remedy != "" {
		return first.Remedy
	}
	topics := a.topics(all)
	var sentences []string
	for _, t := range topics[:min(len(topics), mostTopics)] {
		if words := t.words(first); !slices.Contains(sentences, words) {
			sentences = append(sentences, words)
		}
	}
	if n := len(topics) - mostTopics; n > 0 {
		sentences = append(sentences, "The like holds for "+text.Plural(n, "more loop")+"; report --by caller shows the calls.")
	}
	return strings.Join(sentences, " ")
}

// topics sorts the parts by cause, and repeated allocations by loop too.
func (a *Adviser) topics(all []*Finding) (topics []*topic) {
	for _, f := range all {
		for _, part := range f.Parts {
			var loop Loop
			at := reached{f.Site, part.Stack}
			if f.Kind == RepeatedAlloc && !f.Minor {
				loop = a.loopOf(at)
			}
			i := slices.IndexFunc(topics, func(t *topic) bool { return t.cause == part.Cause && t.loop.Nest == loop.Nest })
			if i < 0 {
				i, topics = len(topics), append(topics, &topic{cause: part.Cause, loop: loop})
			}
			topics[i].add(part, at.frames())
		}
	}
	if len(topics) == 0 {
		topics = []*topic{{}}
	}
	return topics
}

func (t *topic) add(part *Part, frames []*source.Site) {
	t.repeats, t.copies = t.repeats+part.Repeats, t.copies+part.Copies
	for _, name := range source.Variables(part.Name) {
		if !slices.Contains(t.variables, name) {
			t.variables = append(t.variables, name)
		}
	}
	if t.cause != Plain {
		return
	}
	var place strings.Builder
	for _, frame := range frames {
		fmt.Fprint(&place, frame.Identity())
	}
	i := slices.Index(t.places, place.String())
	if i < 0 {
		i, t.places, t.constructs = len(t.places), append(t.places, place.String()), append(t.constructs, hoist.Construct{Stack: frames})
	}
	if c := &t.constructs[i]; !slices.Contains(c.Arrays, part.Array) {
		c.Arrays = append(c.Arrays, part.Array)
	}
}

func (t *topic) words(f *Finding) string {
	words := remedies[situation{f.Kind, t.cause}]
	switch {
	case f.Minor:
		words = minorWords[t.cause]
	case f.Kind == RepeatedAlloc && t.cause == Plain:
		return hoist.Remedy(t.loop.Site, t.constructs)
	case words == "":
		words = remedies[situation{f.Kind, Plain}]
	}
	loop := "the loop that repeats this (its place is not known)"
	if t.loop.Site != nil {
		loop = "the loop that holds " + t.loop.Site.Brief()
	}
	data := strings.Join(slices.Sorted(slices.Values(t.variables)), ", ")
	if data == "" && strings.HasPrefix(words, "DATA") {
		data = "The data"
	}
	if f.MoreVariables {
		data += " and more"
	}
	share := text.Count(t.repeats) + " of " + text.Count(t.copies) + " copies"
	return strings.NewReplacer("DATA", cmp.Or(data, "the data"), "LOOP", loop, "SHARE", share).Replace(words)
}
