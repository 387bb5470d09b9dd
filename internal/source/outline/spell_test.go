package outline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// marked finds the statement on the line that has a mark.
func marked(t *testing.T, f *File, mark string) *Statement {
	t.Helper()
	before, _, found := strings.Cut(f.Text, mark)
	if !found || len(f.At(f.LineOf(len(before)))) == 0 {
		t.Fatalf("no statement at %s in:\n%s", mark, f.Text)
	}
	return f.At(f.LineOf(len(before)))[0]
}

func TestSectionsHaveTheNamesOfTheLoop(t *testing.T) {
	const kernel = "\n#pragma omp target map(a[0:n]) // @kernel\n{}\n"
	const loop = "\nfor (;;) { // @loop\n"
	for name, c := range map[string]struct{ text, want string }{
		"local.c":     {"void f(int side, double *a) { int n = side + 1;" + kernel + "}\nvoid g(double *u, int s) {" + loop + "f(2 * s, u); // @call\n} }", "u[0:(2*s)+1]"},
		"swap.c":      {"void f(double *a, int n) {" + kernel + "}\nvoid g(double *p, double *q) {" + loop + "f(p, 9); // @call\ndouble *t = p; p = q; q = t; } }", "p[0:9] q[0:9]"},
		"choice.c":    {"void f(double *a, int n) {" + kernel + "}\nvoid g(double *p, double *q) {" + loop + "double *in = t % 2 ? p : q;\nf(in, 9); // @call\n} }", "p[0:9] q[0:9]"},
		"struct.c":    {"void f(struct S *s) { double *a = s->u; int n = s->n;" + kernel + "}\nvoid g() { struct S sim;" + loop + "f(&sim); // @call\n} }", "sim.u[0:sim.n]"},
		"growing.c":   {"void f(double *a, int n) {" + kernel + "}\nvoid g(double *u) { int m = 1;" + loop + "f(u, m); // @call\nm++; } }", ""},
		"shadowed.c":  {"void f(double *a) { enum { k }; int n = N;" + kernel + "}\nvoid g(double *u) { int N = 1;" + loop + "f(u); // @call\n} }", ""},
		"public.cpp":  {"struct S { double *a; int n; void f(); };\nvoid S::f() {" + kernel + "}\nvoid g(S *s) {" + loop + "s->f(); // @call\n} }", "s->a[0:s->n]"},
		"private.cpp": {"class S { double *a; int n; public: void f() {" + kernel + "} };\nvoid g(S &s) {" + loop + "s.f(); // @call\n} }", ""},
		"vector.cpp":  {"void f(std::vector<double> &v) { auto *a = v.data(); size_t n = v.size();" + kernel + "}\nvoid g() { std::vector<double> w(9);" + loop + "f(w); // @call\n} }", "w.data()[0:w.size()]"},
		"dummy.f90":   {"subroutine f(n, a)\nreal :: a(n)\n!$omp target map(a(1:n)) ! @kernel\n!$omp end target\nend\nprogram p\nreal :: u(9, 2)\ndo ! @loop\ncall f(a=u(:, 1), n=9) ! @call\nend do\nend", "u"},
		"used.f90":    {"module m\nreal :: a(9)\ncontains\nsubroutine f\n!$omp target map(a) ! @kernel\n!$omp end target\nend\nend module\nprogram p\nuse m\ndo ! @loop\ncall f ! @call\nend do\nend", "a"},
		"only.f90":    {"module m\nreal :: a(9)\ncontains\nsubroutine f\n!$omp target map(a) ! @kernel\n!$omp end target\nend\nend module\nprogram p\nuse m, only: f\ndo ! @loop\ncall f ! @call\nend do\nend", ""},
	} {
		f := Parse(name, c.text)
		if f == nil {
			t.Fatalf("%s is not understood", name)
		}
		var p Program
		p.Add(f, false)
		kernel, loop := marked(t, f, "@kernel"), marked(t, f, "@loop")
		var got []string
		for _, atCall := range p.Leave(p.Section(kernel.Clauses()[0].Items[0].Words, kernel), kernel.Routine(), marked(t, f, "@call")) {
			for _, s := range p.Across(atCall, loop, loop) {
				if p.Holds(s, loop) {
					got = append(got, s.String())
				}
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Whatever a text is, each statement that is read lies within its parent, and nothing panics.
func TestAnyTextIsReadOrRefused(t *testing.T) {
	pieces := strings.Split("{ } ( ) [ ] ; , = * & < > :: . -> ? : if else for do while try catch case return goto class template operator "+
		"typedef int a b f 1 \n \n \n #if #else #endif #define end then subroutine module use only => % call type associate", " ")
	pieces = append(pieces, "\n#pragma omp target map(", "\n!$omp target data map(", "\n!$omp end target data\n", "void f() {", "\nend\n")
	random, understood := rand.New(rand.NewPCG(28, 1)), 0
	for i := range 30000 {
		var text strings.Builder
		for range random.IntN(14) {
			text.WriteString(pieces[random.IntN(len(pieces))] + " ")
		}
		name, source := "x.cpp", fmt.Sprintf("void g() { %s }\n%s", &text, strings.Repeat(text.String(), i%2))
		if i%3 == 0 {
			name, source = "x.f90", fmt.Sprintf("subroutine g\n%s\nend\n", &text)
		}
		checkText(t, name, source, &understood)
	}
	if understood < 5000 {
		t.Errorf("only %d texts were understood", understood)
	}
}

func checkText(t *testing.T, name, text string, understood *int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%s %q: %v", name, text, cause)
		}
	}()
	f := Parse(name, text)
	if f == nil {
		return
	}
	*understood++
	var p Program
	p.Add(f, true)
	f.Top.Each(func(s *Statement) {
		if s.Parent != nil && s.Parent != f.Top && (s.Start < s.Parent.Start || s.Stop > s.Parent.Stop) {
			t.Fatalf("%s %q: %v lies outside %v", name, text, s.Words, s.Parent.Words)
		}
		s.Clauses()
		for _, a := range s.Assignments() {
			p.Across(p.Section(a.Value, s), s, s)
		}
	})
}
