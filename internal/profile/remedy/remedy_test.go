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

// marked shows ‹a name›, «a line to paste», and ⟦a place or a loop⟧.
func marked(t prose.Text) string {
	marks := map[prose.Kind][2]string{
		prose.Name: {"‹", "›"}, prose.Paste: {"«", "»"}, prose.Place: {"⟦", "⟧"}, prose.Loop: {"⟦", "⟧"},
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
			words := Waste(findings.Remedy{Kind: kind, Topics: []*findings.Topic{{Cause: cause}}}).String()
			if strings.ContainsAny(words, "{}") || !strings.HasSuffix(words, ".") {
				t.Errorf("%s: %s", kind, words)
			}
		}
	}
}

func TestANameIsMarkedAndAWordLikeItIsNot(t *testing.T) {
	topic := &findings.Topic{
		Cause: findings.Unstructured, Variables: []string{"loop", "data"}, Loop: findings.Loop{Site: site("main", 9)},
	}
	expect(t, map[string]prose.Text{
		"Move this enter data of ‹data›, ‹loop› before the loop that holds ⟦main a.c:9⟧, and": Waste(
			findings.Remedy{Kind: findings.RepeatedAlloc, Topics: []*findings.Topic{topic}}),
		"The data is firstprivate": Waste(
			findings.Remedy{Kind: findings.RepeatedAlloc, Topics: []*findings.Topic{{Cause: findings.Private}}}),
	})
}

func TestPlacements(t *testing.T) {
	call, loop := site("main", 9), hoist.Line{File: "a.c", Number: 7}
	step := []hoist.Construct{{
		Stack:  []*source.Site{site("step", 2)},
		Arrays: []hoist.Array{{Name: "u[0:n]", From: true, Known: true}, {Name: "to", To: true, Known: true}},
	}}
	refused := func(r hoist.Refusal) prose.Text {
		return placement(&hoist.Placement{Holder: call, Inner: loop, Refusal: &r}, step)
	}
	region := &hoist.Region{Before: loop, Directive: []string{"!$omp a &", "!$omp& b"}, EndAfter: 12, OnlyFrom: []string{"u"}}
	expect(t, map[string]prose.Text{
		"Before ⟦a.c:7⟧ put «!$omp a &» «!$omp& b», and after line 12 put «!$omp end target data». " +
			"If the loop can end without a kernel having written ‹u›": placement(&hoist.Placement{Region: region}, step),
		"where that loop is. In its own names, ⟦step a.c:2⟧ maps ‹to› as to, ‹u[0:n]› as from.": placement(
			&hoist.Placement{}, step),
		"where that loop is. To learn which arrays": placement(&hoist.Placement{LacksClauses: true}, nil),

		"from. To get the line to paste":            refused(hoist.Refusal{Reason: hoist.NoClauses}),
		"because the host changes the data inside":  refused(hoist.Refusal{Reason: hoist.HostChanges}),
		"‹n›, on which the size of ‹u› depends":     refused(hoist.Refusal{Reason: hoist.SizeChanges, Name: "u", Other: "n"}),
		"cannot follow the directive at a.c:6.":     refused(hoist.Refusal{Reason: hoist.UnknownDirective, At: "a.c:6"}),
		"cannot follow the clause nowait at a.c:6.": refused(hoist.Refusal{Reason: hoist.UnknownClause, Name: "nowait", At: "a.c:6"}),
	})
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
