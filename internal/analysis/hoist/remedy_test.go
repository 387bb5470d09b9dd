package hoist

import (
	"strings"
	"testing"

	"omptel/internal/source"
)

const cProgram = `#define N 64
double table[N], *anywhere;
static void step(double *u, const double *k, double *w, int side) {
  int n = side * side;
#pragma omp target map(tofrom: u[0:n]) map(to: k[0:n + N]) map(alloc: w[0:2 * n]) // @0 step
  for (int i = 0; i < n; i++) { w[i] = k[i]; u[i] += sqrt(w[i]); }
}
static double first(double *p) { return p[0]; }
static void peek(void) { printf("%g", anywhere[0]); }
int main(void) {
  int m = 8;
  double *a = malloc(512), *b = malloc(1024), *c = malloc(1024), *alias = a + 1, log[9];
  for (int t = 0; t < 9; t++) {
    step(a, b, c, m); // @1 main
    /* more */
  }
}`

const fortranProgram = `module m
contains
  subroutine step(u, k, w, n)
    integer :: n, i
    real(8) :: u(n), k(n), w(n)
    !$omp target map(tofrom: u) & ! @0 m::step
    !$omp& map(to: k) map(alloc: w)
    do i = 1, n
      w(i) = k(i); u(i) = u(i) + w(i)
    end do
    !$omp end target
  end subroutine
end module
program p
  use m
  real(8) :: a(64), b(64), c(64)
  integer :: t
  steps: do t = 1, &
      9
    call step(a, b, c, 64) ! @1 main
    ! more
  end do &
    steps
end program`

type edit struct{ old, new, want string }

func checkEdits(t *testing.T, name, program string, edits []edit) {
	for _, e := range edits {
		if !strings.Contains(program, e.old) {
			t.Fatalf("%q is not in the program", e.old)
		}
		stack := stackOf(t, name, strings.Replace(program, e.old, e.new, 1))
		got := Remedy(Loop(stack), []Construct{{stack, []Array{
			{Name: "u", To: true, From: true, Known: true}, {Name: "k", To: true, Known: true}, {Name: "w", Known: true},
		}}})
		if !strings.Contains(got, e.want) || strings.Contains(got, "map(") != strings.Contains(e.want, "map(") {
			t.Errorf("with %q:\n got %s\nwant %s", e.new, got, e.want)
		}
	}
}

func TestRemediesInC(t *testing.T) {
	const more, loop = "/* more */", "  for (int t = 0; t < 9; t++) {"
	const whole = "Before p.c:13 put `#pragma omp target data map(tofrom: a[0:m*m]) map(to: b[0:(m*m)+N]) map(alloc: c[0:2*(m*m)])`."
	checkEdits(t, "p.c", cProgram, []edit{
		{more, "", whole},
		{more, `log[t] = table[t]; printf("%d a[0]", t); if (t > m) break;`, whole},
		{more, "step(b, a, c, m);", "the loop maps both"},
		{more, "step(a, b, c, m);", whole},
		{loop, "  for (int s = 0; s < 2; s++)\n" + loop, whole},
		{loop, "  for (m = 1; m < 8; m++)\n" + loop, "Before p.c:14 put `#pragma omp target data map("},
		{"c, m)", "c, m - 1)", "map(tofrom: a[0:(m-1)*(m-1)])"},
		{more, "a[0] = 1;", "the host uses a inside the loop, at p.c:15"},
		{more, "if (t * a[0] > 1) break;", "the host uses a inside the loop, at p.c:15"},
		{more, "while (t < b[0] && m > t) t++;", "the host uses b inside the loop, at p.c:15"},
		{more, "if (int left = 9 - t) printf(\"%d\", left);", whole},
		{more, "first(b);", "the host uses b inside the loop, at p.c:8"},
		{"  int n =", "  u[0]++; int n =", "the host uses a inside the loop, at p.c:4"},
		{more, "double *old = a; a = b; b = old;", "the host uses a"},
		{more, "alias[0] = 0;", "may be the memory of a"},
		{more, "peek();", "the host uses anywhere inside the loop, at p.c:9"},
		{"double table", "static void step(double *, const double *, double *, int); double table", whole},
		{more, "MPI_Barrier(0);", "cannot follow MPI_Barrier at p.c:15"},
		{more, "m--;", "m, on which the size of u depends, changes"},
		{"c, m)", "c, t)", "t, on which the size of u depends, changes"},
		{"c, m)", "c, m / 2.5)", "depends on 2.5"},
		{"side * side;", "side * side; n++;", "n, on which"},
		{"step(a, b", "step(a + t, b", "u cannot be mapped before the loop"},
		{"step(a, b", "double b[128]; step(a, b", "b cannot be mapped before the loop"},
		{"step(a, b", "step(a, alias", "may be the same memory"},
		{more, "if (t) return 1;", "the jump out of the loop"},
		{more, "if (t) goto end;", "cannot follow goto"},
		{more, "\n#if X\n#endif", "cannot follow #if"},
		{more, "\n#pragma omp target update from(a[0:1])", "cannot follow the directive"},
		{loop, "#pragma omp parallel for\n" + loop, "cannot follow the directive at p.c:13"},
		{loop, "#pragma unroll\n" + loop, "cannot follow the directive"},
		{loop, "m = 4;" + loop, "shares a line"},
		{"map(to: k", "map(always, to: k", "cannot follow the map type"},
		{"map(to: k", "device(1) map(to: k", "cannot follow the clause device"},
		{"map(to: k", "nowait map(to: k", "cannot follow the clause nowait"},
		{"#define N 64", "#define N size()", "depends on N"},
		{"map(to: k", "map(from: k", "cannot follow k from the loop"},
		{"const double *k, double *w, int side) {\n", "double *k, double *w, int side) {\n", whole},
	})
	writable := strings.Replace(cProgram, "const double *k", "double *k", 1)
	for _, write := range []string{"k[i] = 0", "++k[i]", "(k[i])--", "*k = 0", "first(k)", "first(&k[i])", "double &r = k[i]"} {
		checkEdits(t, "p.cpp", writable, []edit{{"w[i] = k[i]", write, "a kernel may write k at p.cpp:6"}})
	}
}

// The const of a type such as auto or a typedef may be the pointer's, and not its elements'.
func TestOnlyConstantElementsAreNotWritten(t *testing.T) {
	const program = `#define N 64
void step() {
  const auto k = new double[N];
  for (int t = 0; t < 9; t++)
#pragma omp target map(to: k[0:N]) // @0 step
    for (int i = 0; i < N; i++) k[i]++;
}`
	stack := stackOf(t, "p.cpp", program)
	got := Remedy(Loop(stack), []Construct{{stack, []Array{{Name: "k[0:N]", To: true, Known: true}}}})
	if !strings.Contains(got, "a kernel may write k") {
		t.Errorf("got %s", got)
	}
}

func TestParametersMustBeDifferentArrays(t *testing.T) {
	program := strings.Replace(cProgram[:strings.Index(cProgram, "  for (int t")], "int main(void) {", `
static void solve(double *x, double *y, double *z) {
  for (int t = 0; t < 9; t++) step(x, y, z, 8); // @1 solve
}
int main(void) {`, 1) + "solve(a, b, c); // @2 main\n}"
	checkEdits(t, "p.c", program, []edit{
		{"(a, b, c)", "(c, b, a)", "map(tofrom: x[0:8*8])"},
		{"(a, b, c)", "(a, b, b)", "may be the same memory"},
		{"(a, b, c)", "(a, b, alias)", "may be the same memory"},
	})
}

func TestRemediesInFortran(t *testing.T) {
	const more = "! more"
	const whole = "Before p.f90:18 put `!$omp target data map(tofrom: a) map(to: b) map(alloc: c)`, and after line 23 put `!$omp end target data`."
	checkEdits(t, "p.f90", fortranProgram, []edit{
		{more, "", whole},
		{more, "if (t > 3) exit", whole},
		{more, "print *, 'a', t", whole},
		{more, "call step(b, a, c, 64)", "map(tofrom: a, b) map(alloc: c)"},
		{more, "call step(c, b, a, 64)", "a kernel may write w"},
		{more, "PRINT *, A(1)", "the host uses a inside the loop, at p.f90:21"},
		{more, "if (t > 3) exit outer", "the jump out of the loop"},
		{more, "call elsewhere", "cannot follow elsewhere"},
		{"w(i) = k(i)", "k(i) = 0", "a kernel may write k at p.f90:9"},
		{"step(a, b", "step(a(t:), b", "u cannot be mapped before the loop"},
		{"  end subroutine", "call inner; contains; subroutine inner; u(1) = 0; end subroutine; end subroutine", "the host uses a inside the loop, at p.f90:12"},
		{"integer :: t", "equivalence (a, b)", "cannot follow equivalence"},
	})
	checkEdits(t, "p.f90", strings.Replace(fortranProgram, "w(i) = k(i)", "k(i) = 0", 1), []edit{
		{"real(8) :: u(n)", "real(8), intent(in out) :: u(n)", "a kernel may write k at p.f90:9"},
	})
}

func TestRemedySaysWhatIsNotKnown(t *testing.T) {
	stack := stackOf(t, "p.c", cProgram)
	known := Array{Name: "k[0:n]", To: true, Known: true}
	long := &source.Site{Frame: source.Frame{File: "a.cpp", Line: 3, Function: "fill<" + strings.Repeat("std::vector<double>, ", 9) + "int>"}}
	changed := known
	changed.HostChanged = true
	for want, got := range map[string]string{
		"does not know where that loop is. In its own names, step p.c:5 maps k[0:n] as to.": Remedy(nil, []Construct{{stack[:1], []Array{known}}}),
		"that loop is. To learn which arrays to map, and which way, run again with":         Remedy(nil, []Construct{{stack, []Array{{To: true}}}}),
		"the loop that holds fill a.cpp:3. In its own names, fill a.cpp:3 maps":             Remedy(long, []Construct{{[]*source.Site{long}, []Array{known}}}),
		"p.c:13. To get the line to paste, run again with omptel run, which records names.": Remedy(stack[1], []Construct{{stack, []Array{{To: true}}}}),
		"the host changes k[0:n] inside the loop":                                           Remedy(stack[1], []Construct{{stack, []Array{changed}}}),
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "map(") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

// No text may crash the readers, or what follows them.
func FuzzSource(f *testing.F) {
	f.Add(cProgram, false)
	f.Add(fortranProgram, true)
	f.Fuzz(func(_ *testing.T, program string, fortran bool) {
		parsed := parse(map[bool]string{false: "p.c", true: "p.f90"}[fortran], program)
		if parsed == nil {
			return
		}
		var arrays []wanted
		parsed.top.each(func(s *statement) {
			if s.kind == directive && arrays == nil {
				arrays = []wanted{{Array{Name: "u", To: true, From: true}, frame{site: &source.Site{}, statement: s}, nil}}
			}
			if s.kind == repetition {
				_, _ = planFor([]*file{parsed}, parsed, s, arrays)
			}
		})
	})
}
