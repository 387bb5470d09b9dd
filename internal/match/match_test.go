package match

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// kernelAt is a kernel of f in a.c that copies some bytes.
func kernelAt(line int, bytes uint64) *Site {
	s := idleAt(line)
	s.Count = 1
	s.Work = Work{Kernels: 1, H2D: Amount{Bytes: bytes}}
	return s
}

func idleAt(line int) *Site {
	return &Site{Location: Location{Own: Place{"a.c", "f", line}}, Kind: "target"}
}

func placed(file, function string, s *Site) *Site {
	s.Own.File, s.Own.Function = file, function
	return s
}

func lambdaAt(holder string, line, number int, source string, bytes uint64) *Site {
	s := placed("forall.h", fmt.Sprintf("forall<%s()::$_%d>", holder, number), kernelAt(5, bytes))
	s.Lambda = &Lambda{Place: Place{File: "a.c", Function: holder, Line: line}, Source: source}
	return s
}

func callAt(wrapper string, line int, bytes uint64) *Site {
	s := placed("layer.h", wrapper, kernelAt(5, bytes))
	s.Caller = &Place{File: "a.c", Function: "f", Line: line}
	return s
}

func callsAt(lines ...int) (sites []*Site) {
	for _, line := range lines {
		sites = append(sites, callAt("up", line, 8))
	}
	return sites
}

func itself(s *Site) Site { return *s }

func values(sites []*Site) (list []Site) {
	for _, s := range sites {
		list = append(list, *s)
	}
	return list
}

// pairedLines writes each pair as its two blamed lines, with 0 for no site.
func pairedLines(base, next []*Site) string {
	var words []string
	for _, p := range Pairs(base, next, itself) {
		var lines [2]int
		for i, s := range []*Site{p.Base, p.Next} {
			if s != nil {
				lines[i] = s.Blamed().Line
			}
		}
		words = append(words, fmt.Sprintf("%d>%d", lines[0], lines[1]))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestMatching(t *testing.T) {
	type list = []*Site
	f := func(line, number int, source string, bytes uint64) *Site {
		return lambdaAt("f", line, number, source, bytes)
	}
	for name, c := range map[string]struct {
		base, next list
		want       string
	}{
		"a lambda inserted":         {list{f(1, 0, "a", 8), f(2, 1, "b", 8)}, list{f(1, 0, "x", 8), f(2, 1, "a", 8), f(3, 2, "b", 8)}, "0>1 1>2 2>3"},
		"one inserted, text unread": {list{f(1, 0, "", 24), f(2, 1, "", 16)}, list{f(1, 0, "x", 8), f(2, 1, "a", 24), f(3, 2, "b", 16)}, "0>1 1>2 2>3"},
		"lambdas swapped":           {list{f(1, 0, "a", 8), f(2, 1, "b", 9)}, list{f(1, 0, "b", 8), f(2, 1, "a", 9)}, "1>2 2>1"},
		"one deleted, one edited":   {list{f(1, 0, "a", 8), f(2, 1, "b", 8), f(3, 2, "c", 99)}, list{f(1, 0, "b", 8), f(2, 1, "x", 8)}, "1>0 2>1 3>2"},
		"a lambda moved":            {list{f(1, 0, "a", 8), f(2, 1, "b", 8)}, list{f(1, 0, "b", 8), lambdaAt("g", 9, 0, "a", 16)}, "1>9 2>1"},
		"one of two twins edited":   {list{f(1, 0, "a", 8), f(4, 1, "a", 8)}, list{f(1, 0, "x", 16), f(4, 1, "a", 8)}, "1>1 4>4"},

		"an extra call":             {callsAt(10, 14, 20), callsAt(10, 12, 15, 21), "0>12 10>10 14>15 20>21"},
		"an extra first call":       {callsAt(10, 14, 20), callsAt(8, 11, 15, 21), "0>8 10>11 14>15 20>21"},
		"a call repeated":           {callsAt(10, 14, 20), callsAt(10, 14, 15, 21), "0>15 10>10 14>14 20>21"},
		"an extra call, moved down": {callsAt(10, 14, 20), callsAt(15, 17, 20, 26), "0>17 10>15 14>20 20>26"},
		"an extra call, moved up":   {callsAt(10, 14, 20), callsAt(5, 7, 10, 16), "0>7 10>5 14>10 20>16"},
		"a call deleted":            {callsAt(10, 12, 15, 21), callsAt(10, 14, 20), "10>10 12>0 15>14 21>20"},
		"another wrapper":           {list{callAt("up", 1, 8)}, list{callAt("fill", 1, 8), callAt("up", 2, 16)}, "0>1 1>2"},

		"a fall-back":                  {list{kernelAt(1, 8), kernelAt(5, 8)}, list{idleAt(1), kernelAt(5, 8)}, "1>1 5>5"},
		"now runs":                     {list{idleAt(1)}, list{kernelAt(2, 8)}, "1>2"},
		"a fall-back is no move":       {list{kernelAt(1, 8)}, list{idleAt(1), placed("a.c", "g", kernelAt(9, 8))}, "0>9 1>1"},
		"deleted above an idle one":    {list{kernelAt(1, 8), idleAt(5)}, list{idleAt(1)}, "1>0 5>1"},
		"fell back above an idle one":  {list{kernelAt(1, 8), idleAt(5)}, list{idleAt(2), idleAt(6)}, "1>2 5>6"},
		"deleted, and an idle one new": {list{kernelAt(1, 8), kernelAt(5, 9)}, list{kernelAt(1, 9), idleAt(5)}, "0>5 1>0 5>1"},
		"fell back, without a file":    {list{kernelAt(1, 8)}, list{placed("", "f", idleAt(2))}, "1>2"},
		"a twin without a file":        {list{kernelAt(1, 8), placed("", "f", idleAt(5))}, list{idleAt(1)}, "1>0 5>1"},
		"fell back, file renamed":      {list{kernelAt(1, 8)}, list{placed("b.c", "f", idleAt(2))}, "1>2"},
		"fell back, function renamed":  {list{kernelAt(1, 8)}, list{placed("a.c", "g", idleAt(2))}, "1>2"},
		"an unrelated idle one":        {list{kernelAt(1, 8)}, list{placed("b.c", "g", idleAt(7))}, "0>7 1>0"},
		"a wrapper fell back":          {callsAt(10), list{placed("layer.h", "up", idleAt(5))}, "10>5"},
		"a lambda fell back":           {list{f(1, 0, "a", 8), f(2, 1, "b", 8)}, list{f(1, 0, "a", 8), placed("forall.h", "forall<f()::$_1>", idleAt(5))}, "1>1 2>5"},
	} {
		if got := pairedLines(c.base, c.next); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// In format 1, lambdas share the pragma's line and differ only in their numbers and their work.
func TestALambdaInsertedInFormat1(t *testing.T) {
	sites := func(first, more uint64) (sites []*Site) {
		for i := first; i <= 12; i++ {
			sites = append(sites, placed("forall.h", fmt.Sprintf("forall<f()::$_%d>", i-first), kernelAt(5, 100<<i+more*(i%2))))
		}
		slices.SortFunc(sites, func(a, b *Site) int { return a.Own.Compare(b.Own) })
		return sites
	}
	for _, p := range Pairs(sites(1, 0), sites(0, 1), itself) {
		before, now := cmp.Or(p.Base, &Site{}).Work.H2D.Bytes, cmp.Or(p.Next, &Site{}).Work.H2D.Bytes
		if now-before > 1 && now != 100 || p.Base != nil && !SamePlace(*p.Base, *p.Next) {
			t.Errorf("%v is paired with %v", p.Base, p.Next)
		}
	}
}

func TestNumbersMakeNoOtherPlace(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"forall<f(int)::$_0>", "forall<f(int)::$_12>", true},
		{"forall<f()::{lambda(int)#1}>", "forall<f()::{lambda(int)#2}>", true},
		{"g<f()::{lambda(f()::{lambda()#1})#2}>", "g<f()::{lambda(f()::{lambda()#2})#3}>", true},
		{"forall<f()::'lambda'(int)>", "forall<f()::'lambda0'(int)>", true},
		{"forall<(lambda at a.cpp:9:3)>", "forall<(lambda at a.cpp:12:5)>", true},
		{"forall<f()::$_0>", "forall<g()::$_0>", false},
		{"step<1>", "step<2>", false},
	} {
		if got := SamePlace(*placed("a.c", c.a, kernelAt(1, 8)), *placed("a.c", c.b, kernelAt(2, 8))); got != c.want {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
	}
}

// bestLikeness is the highest sum of any alignment, from the whole table.
func bestLikeness(base, next []*entry) float64 {
	row := make([]float64, len(next)+1)
	for _, b := range base {
		above := slices.Clone(row)
		for j, n := range next {
			row[j+1] = max(row[j], above[j+1], above[j]+likeness(b, n))
		}
	}
	return row[len(next)]
}

func TestAlignmentIsAsGoodAsTheWholeTable(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		size, variety := []int{8, 40, 300}[seed%3], []uint64{1, 3, 50, 1e6}[seed/3%4]
		site := func(line int) *Site {
			s := kernelAt(line, 1+r.Uint64N(variety))
			s.Kind = []string{"target", "update"}[s.Work.H2D.Bytes%2]
			return s
		}
		var base, next []*Site
		for line, shift := 1, 0; len(base) < size; line += 2 + r.IntN(5) {
			base = append(base, site(line))
			kept := *base[len(base)-1]
			kept.Own.Line += shift
			switch r.IntN(size) {
			case 0, 1:
				shift--
			case 2, 3:
				next, shift = append(next, &kept, site(kept.Own.Line+1)), shift+1
			case 4, 5:
				next = append(next, site(kept.Own.Line))
			default:
				next = append(next, &kept)
			}
		}
		b, n, got := entriesOf(values(base)), entriesOf(values(next)), 0.0
		m := matcher{base: b, next: n, ran: true, partners: map[*Site]*Site{}}
		m.byOrder()
		if variety == 1 {
			m.byWork() // the lines tell a deleted site from an added one of the same work, which the table cannot
		}
		for _, e := range b {
			if e.partner != nil {
				got += likeness(e, e.partner)
			}
		}
		// The lines may outweigh a small difference in work, but never a pair.
		if want := bestLikeness(b, n); got <= want-1 {
			t.Errorf("seed %d: the pairs are worth %.2f, and the best %.2f", seed, got, want)
		}
	}
}

func TestAnInsertionAmongManyLikeSites(t *testing.T) {
	for _, added := range []int{1, 200} {
		r := rand.New(rand.NewPCG(1, 0))
		var base, next []*Site
		for i, line, shift := 0, 1, 0; i < 2000; i, line = i+1, line+3+r.IntN(9) {
			base, next = append(base, kernelAt(line, 8)), append(next, kernelAt(line+shift, 8))
			for ; i == 20 && shift < added; shift++ {
				next = append(next, kernelAt(line+2+shift, 8))
			}
		}
		for i, p := range Pairs(base, next, itself) {
			if isNew := i > 20 && i <= 20+added; isNew != (p.Base == nil) || p.Next != next[i] {
				t.Fatalf("with %d added, %v is paired with %v", added, p.Base, p.Next)
			}
		}
	}
}

func TestThePlaceOutweighsTextElsewhere(t *testing.T) {
	// Each word is function.text, for a site of equal work on a line of its own.
	program := func(kind, words string) (sites []*Site) {
		for i, word := range strings.Fields(words) {
			s := placed("a.c", word[:1], kernelAt(i+1, 8))
			s.Kind = kind
			s.Source = word[2:]
			sites = append(sites, s)
		}
		return sites
	}
	for _, c := range []struct{ kind, base, next string }{
		{"update", "f.a g.b", "f.b g.a"},
		{"target", "f.a g.b", "f.b g.a"},
		{"target", "f. f.", "f.a f.b"},
		{"target", "f.a f.b", "f. f."},
	} {
		if got := pairedLines(program(c.kind, c.base), program(c.kind, c.next)); got != "1>1 2>2" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestACopyBetweenDevicesIsTwoThroughTheHost(t *testing.T) {
	direct, staged := placed("a.c", "f", idleAt(1)), placed("a.c", "g", idleAt(9))
	other := kernelAt(3, 8)
	direct.Kind, staged.Kind = "copy", "copy"
	direct.Count, staged.Count = 1, 2
	direct.Work = Work{D2D: Amount{1, 64}}
	staged.Work = Work{D2H: Amount{1, 64}, H2D: Amount{1, 64}}
	// f is still there, so only the work can say that the copy has moved to g.
	got := Pairs([]*Site{direct}, []*Site{other, staged}, itself)
	want := []Pair[Site]{{Next: other}, {Base: direct, Next: staged, Guessed: true}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

// A larger input has changed all work, and 100 sites have come first. Only the lines between the sites are as they were.
func TestSpacingAloneAlignsLongLists(t *testing.T) {
	const added, kept = 100, 400
	random, line := rand.New(rand.NewPCG(1, 2)), 0
	var base, next []*Site
	for i := range added + kept {
		line += 1 + random.IntN(30)
		next = append(next, kernelAt(line+5000, 16))
		if i >= added {
			base = append(base, kernelAt(line, 8))
		}
	}
	joined := 0
	for _, p := range Pairs(base, next, itself) {
		if p.Base != nil && p.Next != nil && p.Next.Own.Line == p.Base.Own.Line+5000 {
			joined++
		}
	}
	if joined != kept {
		t.Errorf("%d of %d sites found themselves", joined, kept)
	}
}
