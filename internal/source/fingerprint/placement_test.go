package fingerprint

import (
	"strings"
	"testing"

	"omptel/internal/source/syntax"
)

// placementOf takes the last line of a text for the construct's.
func placementOf(text string) (hash string, hasIf bool) {
	return Read(text+"\nx++;\n", syntax.CFamily).Placement(strings.Count(text, "\n") + 1)
}

func TestAnIfIsSeenThroughMacros(t *testing.T) {
	const target = "#pragma omp target map(a[0:N])"
	for _, c := range []struct {
		before, after  string
		differs, hasIf bool
	}{
		{target, target + " if(n > 9)", true, true},
		{target, target + " if(parallel: n > 9)", false, false},
		{target, "#define WHEN if(n > 9)\n" + target + " WHEN", true, true},
		{"#define WHEN\n" + target + " WHEN", "#define BIG if(n > 9)\n#define WHEN BIG\n" + target + " WHEN", true, true},
		{"#define MIN 9\n" + target + " if(n > MIN)", "#define MIN 99\n" + target + " if(n > MIN)", true, true},
		{"#define N 9\n" + target, "#define N 99\n" + target, false, false},
		{"#define T 1\n" + target + " T", "#define T num_teams(2)\n" + target + " T", false, false},
		{target, target + " FROM_A_HEADER", true, false},
		{target, target + " from_a_header(n > 9)", true, false},
		{target, "#pragma omp target teams distribute parallel for simd collapse(2) nowait", false, false},
		{"#define GO _Pragma(\"omp target\")\nGO", "#define GO _Pragma(\"omp target if(n)\")\nGO", true, true},
		{"OMP(target)", "OMP(target if(n))", true, true},
		{"OMP(target)", "OMP(target map(a))", false, false},
		{target, target + " num_teams(on_device(d)) map(b[0:dif(n)])", false, false},
		{target, "#define EACH(i) _Pragma(\"omp target\") for (;;) if (i < n)\nEACH(i)", false, false},
		{"#define SELF SELF\n" + target, "#define SELF SELF\n" + target + " SELF", false, false},
	} {
		before, _ := placementOf(c.before)
		after, hasIf := placementOf(c.after)
		if (before != after) != c.differs || hasIf != c.hasIf {
			t.Errorf("%q has %q, and %q has %q and %v", c.before, before, c.after, after, hasIf)
		}
	}
}
