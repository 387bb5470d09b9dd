package e2e

import (
	"debug/elf"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// cLayerOf gives a C file's place in the list in tool/base.h. Plain names are layer 0.
func cLayerOf(file string) int {
	return 1 + slices.IndexFunc([]string{"journal_", "device_", "range_", "ompt_", "go_", "exit.", "start."},
		func(prefix string) bool { return strings.HasPrefix(file, prefix) })
}

// cDependencies compiles the library's C files. It maps each to the files that
// it uses, and those to one of the symbols that it uses them by.
func cDependencies(t *testing.T) map[string]map[string]string {
	sources, _ := filepath.Glob(h.Path("tool/*.c"))
	dir := t.TempDir()
	h.Must(t, dir, append([]string{"cc", "-std=gnu11", "-D_GNU_SOURCE", "-c"}, sources...)...)
	definedIn, undefined := map[string]string{}, map[string][]string{}
	for _, source := range sources {
		file := filepath.Base(source)
		object, err := elf.Open(filepath.Join(dir, strings.TrimSuffix(file, ".c")+".o"))
		if err != nil {
			t.Fatal(err)
		}
		symbols, err := object.Symbols()
		_ = object.Close()
		if err != nil {
			t.Fatal(err)
		}
		for _, symbol := range symbols {
			if symbol.Section == elf.SHN_UNDEF {
				undefined[file] = append(undefined[file], symbol.Name)
			} else if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
				definedIn[symbol.Name] = file
			}
		}
	}
	uses := map[string]map[string]string{}
	for file, symbols := range undefined {
		uses[file] = map[string]string{}
		for _, symbol := range symbols {
			if other := definedIn[symbol]; other != "" {
				uses[file][other] = symbol
			}
		}
	}
	return uses
}

func TestCDependenciesPointOneWay(t *testing.T) {
	t.Parallel()
	uses := cDependencies(t)
	if uses["start.c"]["settings.c"] == "" {
		t.Fatalf("even start.c's use of settings.c was not found: %v", uses)
	}
	visited := map[string]bool{}
	var visit func(file string, path []string)
	visit = func(file string, path []string) {
		if i := slices.Index(path, file); i >= 0 {
			t.Errorf("a circle: %s -> %s", strings.Join(path[i:], " -> "), file)
		}
		if visited[file] {
			return
		}
		visited[file] = true
		for other, symbol := range uses[file] {
			if cLayerOf(other) > cLayerOf(file) {
				t.Errorf("%s uses %s of %s, which is in a later layer", file, symbol, other)
			}
			visit(other, append(path, file))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(uses)) {
		visit(file, nil)
	}
}
