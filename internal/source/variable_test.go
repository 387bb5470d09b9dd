package source

import (
	"slices"
	"testing"
)

func TestVariableNames(t *testing.T) {
	for lines, want := range map[string][]string{
		";u[0:n];a.c;3;1;;":                           {"u[0:n]"},
		";s.f;a.c;3;1;;":                              {"s.f"},
		";grid.F90;s%t;22;29;;":                       {"s%t"},
		";/src/maps.txt;field;2;9;;":                  {"field"},
		";/src/grid.f90;unknown;22;29;;":              nil,
		";unknown;unknown;0;0;;":                      nil,
		";p->a[f(1, 2):3];a.c;1;1;;\n;p->b;a.c;2;1;;": {"p->a[f(1, 2):3]", "p->b"},
	} {
		if got := Variables(variableNames(lines)); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", lines, got, want)
		}
	}
}
