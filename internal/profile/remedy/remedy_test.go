package remedy

import (
	"strings"
	"testing"

	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/hoist"
	"omptel/internal/analysis/mistakes"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
)

func site(function string, line int) *source.Site {
	return &source.Site{Frame: source.Frame{File: "a.c", Line: line, Function: function}}
}

// marked shows ‹a name›, «a command», and ⟦a place or a loop⟧.
func marked(t prose.Text) string {
	marks := map[prose.Kind][2]string{
		prose.Name: {"‹", "›"}, prose.Command: {"«", "»"}, prose.Place: {"⟦", "⟧"}, prose.Line: {"⟦", "⟧"},
	}
	var out strings.Builder
	for _, p := range t {
		out.WriteString(marks[p.Kind][0] + p.Words + marks[p.Kind][1])
	}
	return out.String()
}

func expect(t *testing.T, cases map[string]prose.Text) {
	t.Helper()
	for want, words := range cases {
		if got := marked(words); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEachKindOfWasteHasWords(t *testing.T) {
	for kind := range findings.Kind(len(findings.KindNames())) {
		hasOwnWords := kind.IsMistake() || kind == findings.NoOffload || kind == findings.RepeatedAlloc
		if hasOwnWords == (wasteWords[kind][findings.Plain] != "") {
			t.Errorf("%s has the words %q", kind, wasteWords[kind])
		}
		for cause := range wasteWords[kind] {
			words := Waste(findings.Remedy{Kind: kind, Topics: []*findings.Topic{{Cause: cause}}}, Program{}).String()
			if strings.ContainsAny(words, "{}") || !strings.HasSuffix(words, ".") {
				t.Errorf("%s: %s", kind, words)
			}
		}
	}
}

func TestANameIsMarkedAndAWordLikeItIsNot(t *testing.T) {
	topic := &findings.Topic{
		Cause: findings.Unstructured, Variables: []string{"data", "loop"}, Loop: hoist.Loop{Site: site("main", 9)},
	}
	expect(t, map[string]prose.Text{
		"Move this enter data of ‹data›, ‹loop› before the loop that holds ⟦main a.c:9⟧, and": Waste(
			findings.Remedy{Kind: findings.RepeatedAlloc, Topics: []*findings.Topic{topic}}, Program{}),
		"The data is firstprivate": Waste(
			findings.Remedy{Kind: findings.RepeatedAlloc, Topics: []*findings.Topic{{Cause: findings.Private}}}, Program{}),
	})
}

func repeated(topic findings.Topic, program Program) string {
	return Waste(findings.Remedy{Kind: findings.RepeatedAlloc, Topics: []*findings.Topic{&topic}}, program).String()
}

func TestARepeatedMappingHasItsLoopItsArraysAndTheCommand(t *testing.T) {
	lines := []*source.Site{site("main", 8), site("main", 10), site("main", 11)}
	topic := findings.Topic{
		Loop: hoist.Loop{Site: site("main", 9), Line: 7}, OtherRows: 3, IsObserved: true,
		Rows: []*findings.Row{
			{Names: []string{"p", "q"}, Bytes: 2048, Types: findings.To | findings.From, UpdatesTo: lines},
			{Names: []string{"u[k]"}, In: "f", Addresses: 4, Bytes: 80, Types: findings.ToFrom, Changes: findings.Compared},
		},
	}
	const want = `The loop at a.c:7 maps these arrays again and again:
- p or q: size 2.0 KiB; map to, from; changed by not known; update after write a.c:8, 10, 1 more
- u[k] in f (4 addresses): size 80 B; map tofrom; changed by nobody
It maps 3 more; report --by array lists all. Kept on the device, the data would need those updates in this run.
For a tested patch, run ` + "`omptel fix --build make -- './my app'`, with your own build and a small input."
	if got := repeated(topic, Program{Executable: "/bin/my app"}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatIsNotKnownOfARepeatedMappingIsSaid(t *testing.T) {
	topic := findings.Topic{Rows: []*findings.Row{{Site: site("f", 2), Addresses: 1, Bytes: 80, Types: findings.Alloc}}}
	got := repeated(topic, Program{OnGPU: true})
	for _, want := range []string{
		"found no loop", "- (unnamed) at a.c:2: size 80 B; map alloc\n", "Names need", "Who changes the data is not known",
		"-- PROGRAM`, with a build for the host plugin",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	kernel := site("step", 8)
	stale := mistakes.Case{Form: mistakes.Stale, Site: kernel, Name: "u", NamedAt: kernel, MappedAt: site("main", 3), Last: 7}
	elsewhere, part := stale, stale
	elsewhere.NamedAt, elsewhere.Device = stale.MappedAt, 1
	part.IsPart, part.MappingName = true, "all"
	expect(t, map[string]prose.Text{
		"between its bytes 0 and 7. omptel cannot see whether the kernel read those bytes. " +
			"If it does, add #pragma omp target update to(‹u›) after": Mistakes([]mistakes.Case{stale}),
		"(‹u› is the name in ⟦main a.c:3⟧; with this construct's device clause, here device 1)": Mistakes(
			[]mistakes.Case{elsewhere}),
		"between bytes 0 and 7 of ‹all›. omptel cannot see whether the kernel read those bytes. " +
			"If it does, add a target update to the device of just the part": Mistakes([]mistakes.Case{part}),
	})
}
