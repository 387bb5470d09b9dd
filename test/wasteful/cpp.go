package wasteful

import "fmt"

// writeCPP prints a program whose arrays are either placed as in C, or all members of one class.
func writeCPP(m model) map[string]string {
	w := cWriter{model: m, cpp: true}
	if m.class == noClass {
		return w.files()
	}
	var declarations, kernels, hostMethods string
	method := func(name, parameters, body string) string {
		declarations += line("void %s(%s);", name, parameters)
		return line("\nvoid Solver::%s(%s) {\n%s}", name, parameters, body)
	}
	for _, k := range m.kernels {
		// The kernel uses copies of the members, so that it does not map the object.
		copies := line("const int n = this->n;\nvalue *dst = %s;", w.pointer(k.out))
		for i, name := range k.inputNames() {
			copies += line("const value *%s = %s;", name, w.pointer(k.inputs[i]))
		}
		kernels += method(k.name, "int step", indent(copies)+cKernelLoop(k))
	}
	methods := 0
	inMain := func(s statement) string {
		switch {
		case s.action == launch:
			return w.guard(s, line("solver.%s(step);", s.kernel.name))
		case m.class == publicClass || s.array == nil:
			return w.within("solver.").statement(s)
		}
		methods++
		name := fmt.Sprint("visit", methods)
		call := line("solver.%s(step, mode);", name)
		if s.action == readAlias || s.action == readIfCalleeAgrees { // the method holds the condition
			hostMethods += method(name, "int step, int mode", indent(declareSum(w.statement(s))))
			return call
		}
		hostMethods += method(name, "int step, int mode", indent(declareSum(w.action(s))))
		return w.guard(s, call)
	}
	main := w.main("Solver solver(n);\n", inMain, "")
	class := line("class Solver {\npublic:\n%s\n%s%s};",
		indent("explicit Solver(int size);\n~Solver();\n"+declarations),
		either(m.class == privateClass, "private:\n", ""), indent("int n;\n"+all(m.arrays, declareC)))
	lifetime := line("\nSolver::Solver(int size) : n(size) {\n%s}\n\nSolver::~Solver() {\n%s}",
		indent(all(m.arrays, w.allocate)), indent(all(m.arrays, w.release)))
	return map[string]string{
		"app.h":       w.header(class),
		"fields.cpp":  "#include \"app.h\"\n\n" + cHelpers + lifetime + hostMethods,
		"kernels.cpp": "#include \"app.h\"\n" + kernels,
		"main.cpp":    main,
	}
}
