// Package remedy has the words of every finding's remedy, which the analyses give it as values.
// It imports them, and prose.
package remedy

import (
	"cmp"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/profile/prose"
	"omptel/internal/text"
)

const unseen = " omptel cannot see what a library does through a device pointer; " +
	"only with names, which omptel run records, does it see whether a construct gives one out. "

const neededAtTimes = " The others brought new ones, so this copy is needed: " +
	"skip it only where the program knows that nothing has changed."

// byCause has a kind's words for each cause. A cause without words has those of Plain.
type byCause = map[findings.Cause]string

// wasteWords has the words for each kind, but for a repeated mapping's, which repeated.go has. {data} stands for
// the variables, {loop} for the loop, {share} for words such as "20 of 100 copies", {parts} for a mapper's parts,
// and {objects} for those of C++.
var wasteWords = map[findings.Kind]byCause{
	findings.RepeatedAlloc: {
		findings.ByRoutine: "Allocate once, before {loop}, and reuse the memory.",
		findings.Unstructured: "Move this enter data of {data} before {loop}, and its exit data after it. " +
			"Whatever the host reads or changes in that loop then needs a target update.",
		findings.InObject: "A constructor or an allocator takes device memory again and again for {objects}. " +
			"Make each such object once, before {loop}, and pass it in or keep it as a member.",
		findings.SizeVaries: "The size of {data} changes from one time to the next. Keep one buffer of the largest size, " +
			"on the host and on the device, from before {loop}, and copy the part in use with target update.",
		findings.Private: "{data} is firstprivate, so each kernel gets a new copy, whatever is mapped. " +
			"If the kernel does not change it, give it the map type to in place of firstprivate, " +
			"and have it mapped around {loop}.",
		findings.FewBytes: "These are scalars, such as a reduction's, for which each region allocates and copies. " +
			"Their number matters here: fuse regions, or keep {data} mapped around {loop} " +
			"and update it where the host needs it.",
		findings.Descriptor: "These are the descriptors of Fortran's arrays, which the compiler maps for each region. " +
			"Their number matters here: fuse regions, or give the arrays an explicit shape, which needs none.",
		findings.Arguments: "This is the kernel's small firstprivate data, such as a lambda and what it captures. " +
			"Its number matters here: fuse regions.",
	},
	findings.UnusedAlloc: {
		findings.Plain: "No kernel ran and no copy read {data} while it was on the device: " +
			"remove the mapping, or move the kernels inside it.",
		findings.Unseen: "No kernel ran and no copy read {data} while it was on the device." + unseen +
			"If nothing uses it that way, the memory is not needed.",
	},
	findings.UnusedTransfer: {
		findings.Plain: "No kernel ran before {data} was overwritten or freed: " +
			"remove this copy, or give it the map type alloc.",
		findings.Unseen: "No kernel ran and no copy read {data} before it was overwritten or freed." + unseen +
			"If nothing uses it that way, this copy is not needed.",
		findings.NotGiven: "This copies {data} to the device, and no kernel of this run was given it. " +
			"If that is so for every input, take it out of this construct.",
	},
	findings.DuplicateTransfer: {
		findings.Plain: "This copy brings the same bytes of {data} as the last one did. " +
			"Unless the receiving side has changed them since, it is not needed while the data stays mapped.",
		findings.Mostly: "{share} of {data} brought the same bytes as the one before." + neededAtTimes,
		findings.NoKernelBetween: "{data} came from the device already, and no kernel has run since. " +
			"Unless the host has changed it and wants it back, skip the copy in that case.",
		findings.Unseen: "{data} came from the device already, and no kernel has run since." + unseen +
			"If nothing has changed it on either side, the second copy is not needed.",
	},
	findings.RoundTrip: {
		findings.Plain: "This copy brings {data} back with the bytes that it left with. If the program is right, " +
			"and that is so for every input, one of the two copies is not needed: keep it on the device, or map it one way.",
		findings.Mostly: "{share} brought {data} back with the bytes that it left with." + neededAtTimes,
	},
	findings.Leak: {
		findings.Plain: "Release {data} after its last use, by a target exit data with the map type release, " +
			"or by omp_target_free. Names are those of the mapping; a pointer may have been swapped since.",
	},
	findings.SmallTransfers: {findings.Plain: "Gather the pieces, and copy them in one go."},
	findings.SingleTeam: {
		findings.Plain: "This kernel runs on one team, and so on one of a GPU's many multiprocessors. " +
			"If its loop's iterations are independent, use target teams distribute parallel for " +
			"(in Fortran, parallel do), without num_teams(1).",
	},
	findings.SlowMapper: {
		findings.Plain: "This time is the host's, and no kernel's: the runtime applies a declare mapper to each element " +
			"of an array, and looks up or copies {parts} one by one for each region. If the elements hold no pointers, " +
			"remove the mapper, so that the array moves as one block. " +
			"Otherwise map the array once, and name it in no later map clause.",
	},
	findings.SharedDevice: {
		findings.Plain: "Give each rank a device of its own: set OMP_DEFAULT_DEVICE to the rank's number within its node, " +
			"or call omp_set_default_device with that. A launcher that shows each rank only one GPU does the same.",
	},
}

// minorWords are for minor findings. One that is repeated often enough to matter has its words in wasteWords.
var minorWords = byCause{
	findings.FewBytes: "These are a few bytes at a time, as with a reduction's scalar or an attached pointer, " +
		"and cost little.",
	findings.Descriptor: "These are the descriptors of Fortran's arrays, which the compiler maps by itself. " +
		"They need no change.",
	findings.Arguments: "This is the kernel's small firstprivate data, such as a lambda and what it captures. " +
		"It needs no change.",
	findings.Seldom: "Only {share} brought nothing new. The others did, so this copy is needed.",
}

// Waste words the remedy of any kind but a mistake and NoOffload.
func Waste(r findings.Remedy, program Program) prose.Text {
	var sentences []prose.Text
	var command prose.Text
	for _, topic := range r.Topics {
		if r.Kind == findings.RepeatedAlloc && topic.Cause == findings.Plain {
			sentences = append(sentences, repeatedMapping(topic))
			command = fixCommand(program)
			continue
		}
		words := topicWords(r, topic)
		if !slices.ContainsFunc(sentences, func(said prose.Text) bool { return said.String() == words.String() }) {
			sentences = append(sentences, words)
		}
	}
	if r.MoreTopics > 0 {
		more := text.Plural(r.MoreTopics, "more loop")
		sentences = append(sentences, prose.Of("The like holds for "+more+"; report --by caller shows the calls."))
	}
	if command != nil {
		return prose.Paragraphs(append(sentences, command)...)
	}
	return prose.Sentences(sentences...)
}

// NoOffload is for a run of an executable in which no kernel ran.
func NoOffload(executable string) prose.Text {
	return prose.Of("To learn why: omptel doctor -- " + text.ShellWord(text.Valid(executable)))
}

func topicWords(r findings.Remedy, t *findings.Topic) prose.Text {
	template := cmp.Or(wasteWords[r.Kind][t.Cause], wasteWords[r.Kind][findings.Plain])
	if r.Minor {
		template = minorWords[t.Cause]
	}
	loop := prose.Of("the loop that repeats this (its place is not known)")
	if t.Loop.Site != nil {
		loop = loopThatHolds(t.Loop.Site)
	}
	data := nameOr(strings.Join(t.Variables, ", "), "the data")
	if len(t.Variables) == 0 && strings.HasPrefix(template, "{data}") {
		data = prose.Of("The data")
	}
	if r.MoreVariables {
		data = prose.Of(data, " and more")
	}
	return prose.Fill(template, map[string]prose.Part{
		"data":    data,
		"loop":    loop,
		"objects": objects(t.Objects),
		"share":   text.Count(t.Repeats) + " of " + text.Count(t.Copies) + " copies",
		"parts":   text.Plural(r.MapperParts, "part"),
	})
}

// nameOr has plain words for a variable that has no name.
func nameOr(variable, words string) prose.Text {
	if variable == "" {
		return prose.Of(words)
	}
	return prose.Names(variable)
}
