package source

import "testing"

// The strings are those that ifx 2026 writes for such variables.
func TestIfxsVariables(t *testing.T) {
	for item, want := range map[string]string{
		"fields_mp_u__data":                     "u",
		"fields_mp_my_data_":                    "my_data",
		"fields.parts_mp_t__dv":                 "t",
		"heat_$W_attach":                        "w",
		"heat_$MY_DATA":                         "my_data",
		"fields_mp_step_$KEPT":                  "kept",
		"own$H$_0":                              "h",
		"block.2_$TMP":                          "tmp",
		"outside_$work.c2":                      "c2",
		"X_dv":                                  "x",
		"QNCA_a0$double*$rank1$_data":           "",
		"cmplr.tmp.1 (compiler-generated temp)": "",
	} {
		if got := variableNames(";" + item + ";f.f90;3;5;;"); got != want {
			t.Errorf("%s is %q, want %q", item, got, want)
		}
	}
}

func TestIfxsMembers(t *testing.T) {
	const directive = "    !$omp target map(v, g%v, List(f(1), 2) % V(1:n), h)"
	for _, c := range []struct {
		file, line string
		column     int
		want       string
	}{
		{"f.f90", directive, 25, "g%v"},
		{"f.f90", directive, 30, "list(f(1),2)%v"},
		{"f.f90", directive, 54, "h"},   // all of which is mapped
		{"f.f90", directive, 21, "g%v"}, // with -fpp
		{"f.F90", directive, 21, "g%v"},
		{"f.F90", directive, 18, "v"},
		{"f.F90", "    g%v(1) = 0", 5, "g%v"},
		{"f.f90", "   !$omp target map(v, g%v)", 21, ""}, // either
		{"f.f90", directive, 200, ""},
	} {
		if got := memberAt(c.line, startsOf(c.file, c.line, c.column), "v"); got != c.want {
			t.Errorf("column %d of %q in %s is %q, want %q", c.column, c.line, c.file, got, c.want)
		}
	}
}

func TestIntelsIdentsHaveNoEnd(t *testing.T) {
	got := parseIdent(";/src/a.cpp;_Z4stepv.DIR.OMP.TARGET.5.split;20;20;;;/src/b.cpp;other;31;1;;").Frame
	if want := (Frame{File: "/src/a.cpp", Line: 20, Function: "step"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
