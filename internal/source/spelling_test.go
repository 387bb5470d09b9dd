package source

import (
	"slices"
	"testing"
)

func TestShortName(t *testing.T) {
	for function, want := range map[string]string{
		"Solver<4>::run":                                               "Solver<4>::run",
		"port::forall<hydro::step(V&, V&)::$_1>":                       "port::forall",
		"View<int>::each<Mesh::relax(int) const::{lambda(int)#2}>":     "View<int>::each",
		"Loop<Body<(lambda at a.cpp:20:26)>, int>::run":                "Loop::run",
		"$_0::operator()":                                              "lambda",
		"main::$_0::operator()() const::{lambda(int)#1}::operator()":   "lambda in main",
		"(anonymous namespace)::f<4>(int)::$_0::operator()<int>":       "lambda in (anonymous namespace)::f<4>",
		"Op::operator()(int) const::{lambda()#1}::operator()":          "lambda in Op::operator()",
		"operator<<(Log&, std::pair<int, int>)::$_3::operator()":       "lambda in operator<<",
		"wrap<main::$_0>(int, main::$_0)::{lambda(int)#1}::operator()": "lambda in wrap",
	} {
		if got := ShortName(function); got != want {
			t.Errorf("ShortName(%q) = %q, want %q", function, got, want)
		}
	}
}

func TestHolders(t *testing.T) {
	const function = "Loop<int, Pair<a::f(int, long)::$_1, $_0>>::run<g()::{lambda(int, int)#2}>"
	if got, want := holdersIn(function), []string{"a::f", "", "g"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSpell(t *testing.T) {
	for _, c := range [][3]string{
		{"a.cpp", "A<4ul, -2l, B<C<3u> > >::vec4u", "A<4, -2, B<C<3>>>::vec4u"},
		{"a.F90", "fill_", "fill"}, {"a.f90", "grid::fill_", "grid::fill_"}, {"a.c", "fill_", "fill_"},
	} {
		if got := Spell(c[0], c[1]); got != c[2] {
			t.Errorf("Spell(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestReadable(t *testing.T) {
	for symbol, want := range map[string]string{
		"main.omp_outlined_debug__":                          "main",
		".omp_task_entry.":                                   "",
		"_ZN2ns4axpyIdEEvPT_i":                               "ns::axpy<double>",
		"_QMsolverFstepPinner":                               "solver::step::inner",
		"_QQmain..omp_par":                                   "main",
		"__omp_offloading_fe00_98_my_l2_function_l7_debug__": "my_l2_function",
	} {
		if got := readable(symbol); got != want {
			t.Errorf("readable(%q) = %q, want %q", symbol, got, want)
		}
	}
}
