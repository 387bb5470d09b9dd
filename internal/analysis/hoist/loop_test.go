package hoist

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omptel/internal/source"
)

// stackOf saves a program, and returns the stack whose frames are the lines marked @0, @1 and so on, each followed by its function.
func stackOf(t *testing.T, name, program string) (stack []*source.Site) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(program), 0o666); err != nil {
		t.Fatal(err)
	}
	for mark := '0'; ; mark++ {
		before, after, found := strings.Cut(program, "@"+string(mark))
		if !found {
			return stack
		}
		at := source.Frame{File: path, Line: strings.Count(before, "\n") + 1, Function: strings.Fields(after)[0]}
		stack = append(stack, &source.Site{Frame: at, Built: time.Now().Add(time.Hour).UnixNano()})
	}
}

func TestLoopInTheSource(t *testing.T) {
	const callee = "void f() {\n#pragma omp target // @0 f\nfor (;;) {}\n}\n"
	const subroutine = "      subroutine f\n!$omp target ! @0 f\n      x = 1\n!$omp end target\n      end\n      program p\n"
	for _, c := range []struct {
		name, program string
		want          int // the frame, or -1
	}{
		{"for.c", callee + "int main() { for (;;)\n if (1) {} else f(); // @1 main\n}", 1},
		{"do.c", callee + "int main() { do {\n f(); // @1 main\n} while (g()); }", 1},
		{"once.c", callee + "int main() { do {\n f(); // @1 main\n} while (0); }", -1},
		{"after.c", callee + "int main() { for (;;) g(\"{\"); f(); // @1 main\n}", -1},
		{"own.c", "void f() { while (1) {\n#pragma omp target // @0 f\n{}\n}}", 0},
		{"other_line.c", "void f() { while (1) {\nx = 1; // @0 f\n}}", -1},
		{"method.cpp", callee + "namespace n { struct S { S() : a{1} {} void run() const {\nfor (auto x : xs) f(); // @1 n::S::run\n} }; }", 1},
		{"lambda.cpp", callee + "int main() { for (;;) { auto g = [&] {\nf(); // @1 operator()\n};\ng(); // @2 main\n} }", 2},
		{"comment.c", callee + "int main() { // the \"solver\"\nfor (;;) { // of 'u'\nf(); // @1 main\n} }", 1},
		{"marked.f90", "\ufeffmodule m\ncontains\nsubroutine f\ndo\n!$omp target ! @0 f\n!$omp end target\nend do\nend\nend module", 0},
		{"pointer.f90", subroutine + "selection => a\ndo\ncall f ! @1 main\nend do\nend", 1},
		{"free.f90", subroutine + "steps: do while (a .and. &\n b)\nif (c) call f ! @1 main\nenddo steps\nend program", 1},
		{"after.f90", subroutine + "do i = 1, 2\nend do\ncall f ! @1 main\nend", -1},
		{"fixed.f", subroutine + "c     do\n      do 10 i = 1,\n     & 2\n      call f ! @1 main\n   10 continue\n      end", 1},
	} {
		stack := stackOf(t, c.name, c.program)
		var want *source.Site
		if c.want >= 0 {
			want = stack[c.want]
		}
		if got := Read(stack).Loop.Site; got != want {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
		for _, site := range stack {
			site.Built = 1
		}
		if got := Read(stack).Loop.Site; got != nil {
			t.Errorf("%s is newer than the program, yet gave %v", c.name, got)
		}
	}
}

// With -fdebug-compilation-dir=. the path is relative.
func TestSourceInTheCurrentFolder(t *testing.T) {
	stack := stackOf(t, "p.c", "void f() {\n#pragma omp target // @0 f\n{}\n}\nint main() { for (;;)\nf(); // @1 main\n}")
	t.Chdir(filepath.Dir(stack[0].File))
	for _, site := range stack {
		site.Dir, site.File = ".", "p.c"
	}
	if got := Read(stack).Loop.Site; got != stack[1] {
		t.Errorf("got %v, want the call in main", got)
	}
}
