package wasteful

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"omptel/test/harness"
)

// Language is that of a program.
type Language string

// The languages.
const (
	C       Language = "c"
	CPP     Language = "cpp"
	Fortran Language = "fortran"
)

// Languages lists them all.
var Languages = []Language{C, CPP, Fortran}

// Program is a folder of sources.
type Program struct {
	Files map[string]string // the text, by the file's name
	Build string            // a shell command that makes ./app in the folder
}

// Generate makes the program of a seed.
func Generate(language Language, seed uint64) Program {
	m := draw(language, seed)
	flags := "-g " + either(m.optimized, "-O2", "-O0") + " -Werror -o app"
	if language == Fortran {
		return Program{writeFortran(m), quote(harness.Flang()...) + " " + flags + " fields.f90 kernels.f90 main.f90"}
	}
	compile := quote(harness.Path("scripts/offload-cc")) + " " + flags + " -Wall -Wextra -Wno-unused-parameter"
	if language == CPP {
		return Program{writeCPP(m), compile + " --driver-mode=g++ fields.cpp kernels.cpp main.cpp"}
	}
	return Program{cWriter{model: m}.files(), compile + " fields.c kernels.c main.c"}
}

// Write puts the sources into a folder, which it makes.
func (p Program) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range p.Files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func quote(words ...string) string {
	return strings.Join(each(words, func(word string) string {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}), " ")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func each[T any](items []T, print func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, print(item))
	}
	return texts
}

// all joins the items' texts, each of which is whole lines.
func all[T any](items []T, print func(T) string) string { return strings.Join(each(items, print), "") }

func line(format string, values ...any) string { return fmt.Sprintf(format+"\n", values...) }

// indent moves lines one level to the right.
func indent(text string) (indented string) {
	for l := range strings.Lines(text) {
		indented += either(l == "\n", l, "  "+l)
	}
	return indented
}

// inputNames are the kernel's own names for its inputs. Its output is dst.
func (k *kernel) inputNames() []string { return []string{"p", "q", "r", "s"}[:len(k.inputs)] }

func (k *kernel) arguments() []*array { return append([]*array{k.out}, k.inputs...) }

// sum is the value that the kernel gives element i, where the formats spell elements i and j of an array.
func (k *kernel) sum(own, next string) string {
	sum := "step" + either(k.updates, " + 2 * "+fmt.Sprintf(own, "dst"), "")
	for i, name := range k.inputNames() {
		sum += fmt.Sprintf(" + %d * "+next, 3+i, name)
	}
	return sum
}

// mapClauses are the kernel's clauses, where the format spells an array's section.
func (k *kernel) mapClauses(section string) string {
	spell := func(name string) string { return fmt.Sprintf(section, name) }
	clauses := fmt.Sprintf(" map(%s: %s)", either(k.updates, "tofrom", "from"), spell("dst"))
	if len(k.inputs) > 0 {
		clauses += " map(to: " + strings.Join(each(k.inputNames(), spell), ", ") + ")"
	}
	return clauses
}

// conditions spells a statement's conditions with the formats of a language.
func (s statement) conditions(ifMode, unlessMode, every string) (conditions []string) {
	if s.ifMode != 0 {
		conditions = append(conditions, fmt.Sprintf(ifMode, s.ifMode))
	}
	if s.unlessMode != 0 {
		conditions = append(conditions, fmt.Sprintf(unlessMode, s.unlessMode))
	}
	if s.every != 0 {
		conditions = append(conditions, fmt.Sprintf(every, s.every, s.every-1))
	}
	return conditions
}
