package generated

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Listing is a program's text, and where each scenario is in it.
type Listing struct {
	Text   string
	Places []Place // in the order of the scenarios
}

// Place is the lines of one scenario.
type Place struct {
	First, Last int
	Lines       map[Site]int
}

const cPrelude = `#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile double sum;
static FILE *null;
char token, scratch[512];
void *left_behind; // a stack array that is still mapped after its function has returned

// A kernel's reads end here. LLVM removes a read that only goes to a volatile local variable.
__attribute__((noinline, optnone)) void use(double value) {}
#pragma omp declare target(use)
`

var cTypes = map[int]string{1: "char", 4: "int", 8: "double"}

type cWriter struct {
	lines []string
	depth int
	place Place
	at    Site
}

// WriteC prints scenarios as one C program, in which each access and each directive has a line of its own.
func WriteC(scenarios []Scenario) (listing Listing) {
	w := &cWriter{lines: strings.Split(cPrelude, "\n")}
	var calls []string
	for _, s := range scenarios {
		w.place = Place{First: len(w.lines) + 1, Lines: map[Site]int{}}
		calls = append(calls, w.scenario(s)...)
		w.place.Last = len(w.lines)
		listing.Places = append(listing.Places, w.place)
		w.line("")
	}
	w.open("int main(void) {")
	w.line(`null = fopen("/dev/null", "w");`)
	for _, function := range calls {
		w.line("%s();", function)
	}
	w.close()
	listing.Text = strings.Join(w.lines, "\n") + "\n"
	return listing
}

func (w *cWriter) line(format string, arguments ...any) {
	w.lines = append(w.lines, strings.Repeat("  ", w.depth)+fmt.Sprintf(format, arguments...))
}

// mark makes the next line that of the current site.
func (w *cWriter) mark() { w.place.Lines[w.at] = len(w.lines) + 1 }

func (w *cWriter) open(format string, arguments ...any) {
	w.line(format, arguments...)
	w.depth++
}

func (w *cWriter) close() {
	w.depth--
	w.line("}")
}

// scenario returns the names of the functions that it wrote.
func (w *cWriter) scenario(s Scenario) (functions []string) {
	begin := func(name string) {
		functions = append(functions, name)
		w.open("__attribute__((noinline)) static void %s(void) {", name)
	}
	for _, a := range s.Arrays {
		if a.Storage == DeclareTarget {
			w.line("%s %s[%d];", cTypes[a.Size], a.Name, a.Len)
			w.line("#pragma omp declare target(%s)", a.Name)
		}
	}
	begin(s.Name)
	for _, a := range s.Arrays {
		w.declare(a)
	}
	for i, step := range s.Steps {
		w.at = Site{i, -1}
		if step.Op != Return || i == len(s.Steps)-1 {
			w.step(step)
			continue
		}
		a := s.Steps[i+1].Maps[0].Array
		w.line("left_behind = %s;", a.Name)
		w.close()
		begin(s.Name + "_unmap")
		w.line("%s *%s = left_behind;", cTypes[a.Size], a.Name)
	}
	w.close()
	return functions
}

func (w *cWriter) declare(a *Array) {
	element := cTypes[a.Size]
	switch a.Storage {
	case Heap:
		w.line("%s *%s = calloc(%d, %d);", element, a.Name, a.Len, a.Size)
	case Stack:
		w.line("%s %s[%d] = {0};", element, a.Name, a.Len)
	case Static:
		w.line("static %s %s[%d];", element, a.Name, a.Len)
	case Buffer:
		w.line("%s *%s = omp_target_alloc(%d, %d);", element, a.Name, a.Len*a.Size, a.Device)
	}
}

func (w *cWriter) step(step Step) {
	switch step.Op {
	case Host:
		w.at.Access = 0
		w.hostAccess(step.Device, step.Accesses[0])
	case Kernel:
		w.kernel(step)
	case BeginData:
		w.directive("target data", step)
		w.open("{")
	case BeginGroup:
		w.line("#pragma omp taskgroup")
		w.open("{")
	case EndData, EndGroup:
		// If a data region has a target task and ends in a loop, clang 22 discards the whole file's debug information.
		w.line("sum = 0;")
		w.close()
	case Enter:
		w.directive("target enter data", step)
	case Exit:
		w.directive("target exit data", step)
	case Update:
		w.directive("target update", step)
	case Taskwait:
		w.line("#pragma omp taskwait%s", cTaskClauses(step))
	case Memcpy, BufferCopy, Associate, Disassociate, Free:
		w.call(step)
	}
}

// call writes a step that is a call of the runtime or of free.
func (w *cWriter) call(step Step) {
	clause, device := step.Maps[0], step.Device
	a := clause.Array
	onHost, bytes := cStart(clause.Section), cBytes(clause.Section)
	onDevice := fmt.Sprintf("omp_get_mapped_ptr(%s, %d)", onHost, device)
	if step.Op == BufferCopy {
		onDevice = cStart(Section{step.Buffer, clause.Lo, clause.Hi})
	}
	w.mark()
	switch {
	case step.Op == Associate:
		w.line("omp_target_associate_ptr(%s, omp_target_alloc(%d, %d), %[2]d, 0, %[3]d);", onHost, bytes, device)
	case step.Op == Disassociate:
		w.line("{ void *p = %s; omp_target_disassociate_ptr(%s, %d); omp_target_free(p, %[3]d); }", onDevice, onHost, device)
	case step.Op == Free && a.Storage == Buffer:
		w.line("omp_target_free(%s, %d);", a.Name, a.Device)
	case step.Op == Free:
		w.line("free(%s);", a.Name)
		w.line("sum = 0;") // a tail call would have its caller's line
	case clause.Type == To:
		w.line("omp_target_memcpy(%s, %s, %d, 0, 0, %d, omp_get_initial_device());", onDevice, onHost, bytes, device)
	default:
		w.line("omp_target_memcpy(%s, %s, %d, 0, 0, omp_get_initial_device(), %d);", onHost, onDevice, bytes, device)
	}
}

func (w *cWriter) directive(name string, step Step) {
	text := fmt.Sprintf("#pragma omp %s device(%d)", name, step.Device)
	for _, clause := range step.Maps {
		section := fmt.Sprintf("%s[%d:%d]", clause.Array.Name, clause.Lo, clause.Hi-clause.Lo)
		switch {
		case step.Op == Update:
			text += fmt.Sprintf(" %s(%s)", clause.Type, section)
		case clause.Always:
			text += fmt.Sprintf(" map(always, %s: %s)", clause.Type, section)
		default:
			text += fmt.Sprintf(" map(%s: %s)", clause.Type, section)
		}
	}
	arrays := step.arrays()
	if n := slices.IndexFunc(arrays, func(a *Array) bool { return a.Storage == Buffer }); n >= 0 {
		text += fmt.Sprintf(" is_device_ptr(%s)", arrays[n].Name)
	}
	w.mark()
	w.line("%s%s", text, cTaskClauses(step))
}

func cTaskClauses(step Step) (text string) {
	if step.Nowait {
		text += " nowait"
	}
	if step.Depend {
		text += " depend(inout: token)"
	}
	return text
}

func (w *cWriter) kernel(step Step) {
	if step.Twice {
		w.open("for (int pass = 0; pass < 2; pass++) {")
		defer w.close()
	}
	guard := "for (int i = %d; i < %d; i++) %s"
	if step.Teams { // one loop does all the accesses, which keeps their order for each element
		end := 0
		for _, access := range step.Accesses {
			end = max(end, access.Hi)
		}
		w.directive("target teams distribute parallel for", step)
		w.open("for (int i = 0; i < %d; i++) {", end)
		guard = "if (i >= %d && i < %d) %s"
	} else {
		w.directive("target", step)
		w.open("{")
	}
	for n, access := range step.Accesses {
		a := access.Array
		statement := fmt.Sprintf("use(%s[i]);", a.Name)
		if access.Value != 0 {
			stored := cValue(a, access.Value)
			if step.Twice {
				stored = fmt.Sprintf("pass ? %s : %s", cValue(a, access.Value+SecondPass), stored)
			}
			statement = fmt.Sprintf("%s = %s;", cElement(a), stored)
		}
		w.at.Access = n
		w.mark()
		w.line(guard, access.Lo, access.Hi, statement)
	}
	w.close()
}

func (w *cWriter) hostAccess(device int, access Access) {
	a, start, bytes := access.Array, cStart(access.Section), cBytes(access.Section)
	loop, element := fmt.Sprintf("for (int i = %d; i < %d; i++)", access.Lo, access.Hi), cElement(a)
	if access.Via == MappedPointer {
		element = fmt.Sprintf("*(%s *)omp_get_mapped_ptr(%s + i, %d)", cTypes[a.Size], a.Name, device)
	}
	w.mark()
	switch {
	case access.Via == File:
		w.line("fwrite(%s, 1, %d, null);", start, bytes)
	case access.Via == Library && access.Value == 0:
		w.line("memcpy(scratch, %s, %d); fflush(null);", start, bytes) // the call keeps the copy from being optimized away
	case access.Via == Library:
		w.line("memset(%s, %d, %d);", start, access.Value, bytes)
	case access.Value == 0:
		w.line("%s sum += %s;", loop, element)
	default:
		w.line("%s %s = %s;", loop, element, cValue(a, access.Value))
	}
}

// cElement is the element of a loop. It is volatile because a store that the optimizer moves or merges loses its line.
func cElement(a *Array) string { return fmt.Sprintf("((volatile %s *)%s)[i]", cTypes[a.Size], a.Name) }

func cStart(s Section) string { return fmt.Sprintf("%s + %d", s.Array.Name, s.Lo) }

func cBytes(s Section) int { return (s.Hi - s.Lo) * s.Array.Size }

// cValue is the literal of an element that has the same number in every byte.
func cValue(a *Array, number int) string {
	bits := uint64(number) * 0x0101010101010101
	if a.Size == 8 {
		return fmt.Sprintf("%x", math.Float64frombits(bits))
	}
	return fmt.Sprintf("%#x", bits>>(64-8*a.Size))
}
