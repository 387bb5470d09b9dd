package hoist

import (
	"fmt"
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

// edit changes a program. It wants the beginning of the placement's summary.
type edit struct{ old, new, want string }

// summary has the values of a region or of a refusal, with spaces between.
func summary(p *Placement) string {
	if r := p.Refusal; r != nil {
		return strings.Join(strings.Fields(fmt.Sprintln(r.Reason, r.Name, r.Other, r.At)), " ")
	}
	return fmt.Sprintf("%v %s, until %d", p.Region.Before, strings.Join(p.Region.Directive, " "), p.Region.EndAfter)
}

func checkEdits(t *testing.T, name, program string, edits []edit) {
	for _, e := range edits {
		if !strings.Contains(program, e.old) {
			t.Fatalf("%q is not in the program", e.old)
		}
		stack := stackOf(t, name, strings.Replace(program, e.old, e.new, 1))
		got := summary(Place(Loop(stack), []Construct{{stack, []Array{
			{Name: "u", To: true, From: true, Known: true}, {Name: "k", To: true, Known: true}, {Name: "w", Known: true},
		}}}))
		if !strings.HasPrefix(got, e.want) {
			t.Errorf("with %q:\n got %s\nwant %s", e.new, got, e.want)
		}
	}
}

func TestPlacementsInC(t *testing.T) {
	const more, loop = "/* more */", "  for (int t = 0; t < 9; t++) {"
	const whole = "p.c:13 #pragma omp target data map(tofrom: a[0:m*m]) map(to: b[0:(m*m)+N]) map(alloc: c[0:2*(m*m)]), until 0"
	checkEdits(t, "p.c", cProgram, []edit{
		{more, "", whole},
		{more, `log[t] = table[t]; printf("%d a[0]", t); if (t > m) break;`, whole},
		{more, "step(b, a, c, m);", "two_sections"},
		{more, "step(a, b, c, m);", whole},
		{loop, "  for (int s = 0; s < 2; s++)\n" + loop, whole},
		{loop, "  for (m = 1; m < 8; m++)\n" + loop, "p.c:14 #pragma omp target data map("},
		{"c, m)", "c, m - 1)", "p.c:13 #pragma omp target data map(tofrom: a[0:(m-1)*(m-1)])"},
		{more, "a[0] = 1;", "host_uses a p.c:15"},
		{more, "if (t * a[0] > 1) break;", "host_uses a p.c:15"},
		{more, "while (t < b[0] && m > t) t++;", "host_uses b p.c:15"},
		{more, "if (int left = 9 - t) printf(\"%d\", left);", whole},
		{more, "first(b);", "host_uses b p.c:8"},
		{"  int n =", "  u[0]++; int n =", "host_uses a p.c:4"},
		{more, "double *old = a; a = b; b = old;", "host_uses a"},
		{more, "alias[0] = 0;", "host_uses_alias alias a"},
		{more, "peek();", "host_uses_alias anywhere a p.c:9"},
		{"double table", "static void step(double *, const double *, double *, int); double table", whole},
		{more, "MPI_Barrier(0);", "unknown_code MPI_Barrier p.c:15"},
		{more, "m--;", "size_changes u m"},
		{"c, m)", "c, t)", "size_changes u t"},
		{"c, m)", "c, m / 2.5)", "size_unknown u 2.5"},
		{"side * side;", "side * side; n++;", "size_changes u n"},
		{"step(a, b", "step(a + t, b", "not_mappable u"},
		{"step(a, b", "double b[128]; step(a, b", "not_mappable b"},
		{"step(a, b", "step(a, alias", "may_overlap"},
		{more, "if (t) return 1;", "unknown_jump"},
		{more, "if (t) goto end;", "unknown_code goto"},
		{more, "\n#if X\n#endif", "unknown_code #if"},
		{more, "\n#pragma omp target update from(a[0:1])", "unknown_directive"},
		{loop, "#pragma omp parallel for\n" + loop, "unknown_directive p.c:13"},
		{loop, "#pragma unroll\n" + loop, "unknown_directive"},
		{loop, "m = 4;" + loop, "shared_line"},
		{"map(to: k", "map(always, to: k", "unknown_map_type"},
		{"map(to: k", "device(1) map(to: k", "unknown_clause device"},
		{"map(to: k", "num_teams(side) map(to: k", whole},
		{"map(to: k", "num_teams(u[0]) map(to: k", "host_uses a"},
		{"map(to: k", "nowait map(to: k", "unknown_clause nowait"},
		{"#define N 64", "#define N size()", "size_unknown k N"},
		{"map(to: k", "map(from: k", "lost_track k"},
		{"const double *k, double *w, int side) {\n", "double *k, double *w, int side) {\n", whole},
	})
	writable := strings.Replace(cProgram, "const double *k", "double *k", 1)
	for _, write := range []string{"k[i] = 0", "++k[i]", "(k[i])--", "*k = 0", "first(k)", "first(&k[i])", "double &r = k[i]"} {
		checkEdits(t, "p.cpp", writable, []edit{{"w[i] = k[i]", write, "write_is_lost k p.cpp:6"}})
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
	got := summary(Place(Loop(stack), []Construct{{stack, []Array{{Name: "k[0:N]", To: true, Known: true}}}}))
	if !strings.Contains(got, "write_is_lost k") {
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
		{"(a, b, c)", "(c, b, a)", "p.c:12 #pragma omp target data map(tofrom: x[0:8*8])"},
		{"(a, b, c)", "(a, b, b)", "may_overlap"},
		{"(a, b, c)", "(a, b, alias)", "may_overlap"},
	})
}

func TestPlacementsInFortran(t *testing.T) {
	const more = "! more"
	const whole = "p.f90:18 !$omp target data map(tofrom: a) map(to: b) map(alloc: c), until 23"
	checkEdits(t, "p.f90", fortranProgram, []edit{
		{more, "", whole},
		{more, "if (t > 3) exit", whole},
		{more, "print *, 'a', t", whole},
		{more, "call step(b, a, c, 64)", "p.f90:18 !$omp target data map(tofrom: a, b) map(alloc: c)"},
		{more, "call step(c, b, a, 64)", "write_is_lost w"},
		{more, "PRINT *, A(1)", "host_uses a p.f90:21"},
		{more, "if (t > 3) exit outer", "unknown_jump"},
		{more, "call elsewhere", "unknown_code elsewhere"},
		{"w(i) = k(i)", "k(i) = 0", "write_is_lost k p.f90:9"},
		{"step(a, b", "step(a(t:), b", "not_mappable u"},
		{"  end subroutine", "call inner; contains; subroutine inner; u(1) = 0; end subroutine; end subroutine", "host_uses a p.f90:12"},
		{"integer :: t", "equivalence (a, b)", "unknown_code equivalence"},
	})
	checkEdits(t, "p.f90", strings.Replace(fortranProgram, "w(i) = k(i)", "k(i) = 0", 1), []edit{
		{"real(8) :: u(n)", "real(8), intent(in out) :: u(n)", "write_is_lost k p.f90:9"},
	})
}

func TestWhatIsNotKnownIsAReason(t *testing.T) {
	stack := stackOf(t, "p.c", cProgram)
	known := Array{Name: "k[0:n]", To: true, Known: true}
	elsewhere := &source.Site{Frame: source.Frame{File: "a.cpp", Line: 3, Function: "fill"}}
	changed := known
	changed.HostChanged = true
	for want, got := range map[string]*Placement{
		"no_source":           Place(elsewhere, []Construct{{[]*source.Site{elsewhere}, []Array{known}}}),
		"no_clauses":          Place(stack[1], []Construct{{stack, []Array{{To: true}}}}),
		"unnamed":             Place(stack[1], []Construct{{stack, []Array{{To: true, Known: true}}}}),
		"host_changes k[0:n]": Place(stack[1], []Construct{{stack, []Array{changed}}}),
	} {
		if summary(got) != want {
			t.Errorf("got %s, want %s", summary(got), want)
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
