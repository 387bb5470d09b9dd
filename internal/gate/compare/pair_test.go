package compare

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/gate/baseline"
)

// kernelAt is a kernel of f in a.c that copies some bytes.
func kernelAt(line int, bytes uint64) *baseline.Site {
	work := baseline.Counts{baseline.Kernels: 1, baseline.H2DBytes: bytes}
	return &baseline.Site{File: "a.c", Function: "f", Line: line, Kind: "target", Count: 1, Work: work}
}

func placed(file, function string, s *baseline.Site) *baseline.Site {
	s.File, s.Function = file, function
	return s
}

func callAt(wrapper string, line int, bytes uint64) *baseline.Site {
	s := placed("layer.h", wrapper, kernelAt(5, bytes))
	s.Caller = &baseline.Place{File: "a.c", Function: "f", Line: line}
	return s
}

// programOf has a site of equal work on each line, for each word of the form function.text.
// A suffix makes it a kernel that never ran (-), a serial one (1), an update (^) or a wrapper's call (>).
func programOf(words string) *baseline.Baseline {
	b := &baseline.Baseline{Schema: baseline.Schema, KernelsKnown: true}
	for i, word := range strings.Fields(words) {
		s := placed("a.c", word[:1], kernelAt(i+1, 8))
		s.Source = strings.TrimRight(word[2:], "-1^>")
		switch word[len(word)-1] {
		case '-':
			b.Unlaunched = append(b.Unlaunched, s.Kernel())
			continue
		case '1':
			s.SingleTeam = 1
		case '^':
			s.Kind, s.Work = "update", baseline.Counts{baseline.H2DBytes: 8}
		case '>':
			call := s.Source
			s = callAt("up", i+1, 8)
			s.Source, s.CallerSource = "body", call
		}
		b.Sites = append(b.Sites, s)
	}
	return b
}

func TestTextTellsSitesOfEqualWorkApart(t *testing.T) {
	for name, c := range map[string]struct{ base, next, worse string }{
		"a fall-back, and a kernel added":  {"f.a f.b f.c", "f.a- f.b f.c f.x", "[vanished:1 grew:4]"},
		"the same in a renamed function":   {"f.a f.b f.c", "g.a- g.b g.c g.x", "[vanished:1 grew:4]"},
		"lost teams, a serial one deleted": {"f.s1 f.a", "f.a1", "[single_team:1]"},
		"lost teams, the first deleted":    {"f.a f.b f.c", "f.b f.c1", "[single_team:2]"},
		"lost teams, and moved":            {"f.a f.b g.c", "f.a g.c g.b1", "[single_team:3]"},
		"lost teams, and edited":           {"f.a f.b", "f.a f.x1", "[single_team:2]"},
		"swapped with a serial one":        {"f.s1 f.a", "f.a f.s1", "[]"},
		"deleted, a serial one elsewhere":  {"f.a g.b g.c", "f.a f.x1 g.b", "[]"},
		"a kernel inserted":                {"f.a f.b f.c", "f.x f.a f.b f.c", "[grew:1]"},
		"an update inserted":               {"f.a^ f.b^", "f.a^ f.x^ f.b^", "[grew:2]"},
		"a call inserted":                  {"f.a> f.b> f.c>", "f.a> f.x> f.b> f.c>", "[grew:2]"},
	} {
		if got := fmt.Sprint(reasons(Compare(programOf(c.base), programOf(c.next), &Config{}).Regressions)); got != c.worse {
			t.Errorf("%s: got %s, want %s", name, got, c.worse)
		}
	}
}

func TestFormat1NotesAKernelThatMayHaveFallenBack(t *testing.T) {
	old := programOf("f. f. f.")
	old.Schema, old.KernelsKnown = 1, false
	for next, want := range map[string]bool{"f.a- f.b f.c f.x": true, "f.a f.b f.c g.x-": false} {
		r := Compare(old, programOf(next), &Config{})
		if got := strings.Contains(fmt.Sprint(r.Notes), "Never launched on a device: f a.c:1."); got != want || len(r.Notes) > 0 != want {
			t.Errorf("%s: notes %q", next, r.Notes)
		}
	}
}
