package wasteful

import (
	"fmt"
	"strings"
)

// cWriter prints C, and what C++ shares with it.
type cWriter struct {
	model
	cpp   bool
	owner string // what stands before a member's name in the function at hand
}

const cHelpers = `void fill(value *values, int n, int salt) {
  for (int i = 0; i < n; i++) values[i] = (i * salt + 1) % 101;
}

void report(const char *label, const value *values, int n, int step) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += (i % 7 + 1) * (long)values[i];
  printf("%s %d %ld\n", label, step, sum);
}

void checkpoint(const value *saved, int n, int step, int mode, int every) {
  if (!(mode & 1) || step % every != every - 1) return;
  report("checkpoint", saved, n, step);
}
`

func (w cWriter) within(owner string) cWriter {
	w.owner = owner
	return w
}

func (w cWriter) name(a *array) string { return either(a.storage == member, w.owner, "") + a.name }

func (w cWriter) pointer(a *array) string { return w.name(a) + either(a.vector, ".data()", "") }

func declareC(a *array) string {
	return line("%s%s;", either(a.vector, "std::vector<value> ", "value *"), a.name)
}

func (w cWriter) allocate(a *array) string {
	how := either(a.vector, ".resize(n)", either(w.cpp, " = new value[n]", " = malloc(n * sizeof(value))"))
	return line("%s%s;\nfill(%s, n, %d);", w.name(a), how, w.pointer(a), w.salt(a))
}

func (w cWriter) release(a *array) string {
	return either(a.vector, "", line(either(w.cpp, "delete[] %s;", "free(%s);"), w.name(a)))
}

func (w cWriter) header(declarations string) string {
	includes := "#include <stdio.h>\n#include <stdlib.h>\n" +
		either(w.cpp, "#include <utility>\n#include <vector>\n", "")
	return "#pragma once\n" + includes + line("\ntypedef %s value;\n", either(w.integers, "int", "double")) +
		"void fill(value *values, int n, int salt);\n" +
		"void report(const char *label, const value *values, int n, int step);\n" +
		"void checkpoint(const value *saved, int n, int step, int mode, int every);\n\n" + declarations
}

func cSignature(k *kernel) string {
	inputs := all(k.inputNames(), func(name string) string { return "const value *" + name + ", " })
	return fmt.Sprintf("void %s(value *dst, %sint n, int step)", k.name, inputs)
}

func cKernelLoop(k *kernel) string {
	return "#pragma omp target teams distribute parallel for" + k.mapClauses("%s[0:n]") + "\n" +
		indent(line("for (int i = 0; i < n; i++)\n  dst[i] = (int)(%s) %% 1009;", k.sum("%s[i]", "%s[(i + 1) %% n]")))
}

// action prints a statement without its conditions.
func (w cWriter) action(s statement) string {
	switch s.action {
	case launch:
		return line("%s(%s, n, step);", s.kernel.name, strings.Join(each(s.kernel.arguments(), w.pointer), ", "))
	case breakLoop:
		return "break;\n"
	case returnEarly:
		return either(s.oneLine || w.class != noClass, "", all(w.arrays, w.release)) + "return 3;\n"
	}
	name, label := w.name(s.array), s.array.name
	sum := func(values string) string {
		return line("sum = 0;\nfor (int i = 0; i < n; i++) {\n  sum += (i %% 5 + 1) * (long)%s[i];\n}", values) +
			line(`printf("%s %%d %%ld\n", step, sum);`, label)
	}
	switch s.action {
	case swap:
		if w.cpp {
			return line("std::swap(%s, %s);", name, w.name(s.other))
		}
		return line("value *old = %[1]s;\n%[1]s = %[2]s;\n%[2]s = old;", name, w.name(s.other))
	case readInLoop:
		return sum(name)
	case readAlias:
		return sum("alias")
	case readInCallee:
		return line("report(%q, %s, n, step);", label, w.pointer(s.array))
	case readIfCalleeAgrees:
		return line("checkpoint(%s, n, step, mode, %d);", w.pointer(s.array), max(s.every, 1))
	case readElement:
		return line(`printf("%s %%d %%ld\n", step, (long)%s[n / 2]);`, label, name)
	case writeWhole:
		return line("fill(%s, n, step + 20);", w.pointer(s.array))
	case writePart:
		return line("for (int i = n / 4; i < n / 2; i++) %s[i] = (i + 3 * step) %% 89;", name)
	default:
		return line("%s[step %% n] = 200 + step;", name)
	}
}

// guard puts a statement's conditions around its text.
func (cWriter) guard(s statement, body string) string {
	condition := strings.Join(s.conditions("(mode & %d) != 0", "!(mode & %d)", "step %% %d == %d"), " && ")
	switch {
	case condition == "" || s.action == readIfCalleeAgrees:
		return body
	case s.oneLine && strings.Count(body, "\n") == 1:
		return "if (" + condition + ") " + body
	}
	return line("if (%s) {\n%s}", condition, indent(body))
}

func (w cWriter) statement(s statement) string {
	text := w.guard(s, w.action(s))
	if s.action == readAlias { // on every path, so that the rare one does not name the array
		return line("const value *alias = %s;", w.pointer(s.array)) + text
	}
	return text
}

// declareSum declares the variable of the inner loops before statements that use it.
func declareSum(text string) string {
	return either(strings.Contains(text, "sum = 0"), "long sum;\n", "") + text
}

func (w cWriter) main(start string, print func(statement) string, end string) string {
	steps := line("int step;\nfor (step = 0; step < steps; step++) {\n%s}", indent(all(w.loop, print)))
	return "#include \"app.h\"\n\nint main(int argc, char **argv) {\n" + indent("if (argc != 4) return 2;\n"+
		"int n = atoi(argv[1]), steps = atoi(argv[2]), mode = atoi(argv[3]);\n(void)mode;\n"+
		start+"\n"+declareSum(steps+all(w.after, print))+"\n"+end+"return 0;\n") + "}\n"
}

// files prints a program without a class.
func (w cWriter) files() map[string]string {
	w.owner = "mesh."
	globals, members, locals := w.with(global), w.with(member), w.with(local)
	declarations := all(globals, func(a *array) string { return "extern " + declareC(a) })
	fields := all(globals, declareC) + "\n" + cHelpers
	start := all(locals, declareC)
	if len(members) > 0 {
		declarations += line("struct mesh {\n%s};", indent(all(members, declareC)))
		start += "struct mesh mesh;\n"
	}
	if w.setup {
		signature := either(len(members) > 0, "void setup(struct mesh *m, int n)", "void setup(int n)")
		declarations += signature + ";\n"
		fields += line("\n%s {\n%s}", signature, indent(all(append(globals, members...), w.within("m->").allocate)))
		start += either(len(members) > 0, "setup(&mesh, n);\n", "setup(n);\n") + all(locals, w.allocate)
	} else {
		start += all(w.arrays, w.allocate)
	}
	declarations += all(w.kernels, func(k *kernel) string { return cSignature(k) + ";\n" })
	kernels := all(w.kernels, func(k *kernel) string { return line("\n%s {\n%s}", cSignature(k), cKernelLoop(k)) })
	extension := either(w.cpp, ".cpp", ".c")
	return map[string]string{
		"app.h":               w.header(declarations),
		"fields" + extension:  "#include \"app.h\"\n\n" + fields,
		"kernels" + extension: "#include \"app.h\"\n" + kernels,
		"main" + extension:    w.main(start, w.statement, all(w.arrays, w.release)),
	}
}
