package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/journal"
	"omptel/internal/source"
	h "omptel/test/harness"
)

// kernelSources copies testdata/kernels to a folder in which a test can build.
func kernelSources(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(h.Path("test/e2e/testdata/kernels"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func compileIn(t *testing.T, dir, arguments string) {
	t.Helper()
	h.Must(t, dir, append([]string{h.Path("scripts/offload-cc")}, strings.Fields(arguments)...)...)
}

// journalOf runs ./program in a folder.
func journalOf(t *testing.T, dir string, variables ...string) *journal.File {
	t.Helper()
	h.Must(t, dir, h.Traced(append(variables, "OMPTEL_OUTPUT="+filepath.Join(dir, "trace"), "./program")...)...)
	paths, _ := filepath.Glob(filepath.Join(dir, "trace", "*"+journal.Extension))
	if len(paths) != 1 {
		t.Fatalf("the journals are %q", paths)
	}
	file, err := journal.Open(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func resolverOf(t *testing.T, file *journal.File) *source.Resolver {
	modules := new(source.Modules)
	t.Cleanup(modules.Close)
	return source.NewResolver(file, modules, source.DWARFAlways)
}

// identities has a line for each site that differs in what the gate matches by.
func identities(sites []*source.Site) (lines []string) {
	for _, site := range sites {
		line := fmt.Sprintf("%v alias=%s column=%d in %s", site.Identity(), site.Alias, site.LambdaColumn, site.Module)
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// expectKernelsAsRun is for a program all of whose kernels run, at count sites or more. It returns them.
func expectKernelsAsRun(t *testing.T, file *journal.File, count int) []*source.Site {
	t.Helper()
	resolver := resolverOf(t, file)
	records := file.Follow()
	var ran []*source.Site
	records.ReadAll()
	for record := records.Next(); record != nil; record = records.Next() {
		if record.Type == journal.Target && record.Target().Site() != 0 {
			ran = append(ran, resolver.Site(record.Target().Site()))
		}
	}
	kernels, known := resolver.Kernels()
	if diff := cmp.Diff(identities(ran), identities(kernels)); diff != "" || !known || len(kernels) < count {
		t.Errorf("known is %v for %d kernels of %d; those that ran (-) and those listed (+):\n%s", known, len(kernels), count, diff)
	}
	return kernels
}

func TestKernelsAreListedAsTheyRun(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{
		"--llvm=22 -g -O2", "--llvm=19 -g -O0 -fno-pie -no-pie", "--llvm=22 -O2 -s", "--llvm=19 -g -O2 -s",
		"--llvm=22 --mock-gpu -gline-tables-only -O2",
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			dir := kernelSources(t)
			count := 13
			var variables []string
			if strings.Contains(flags, "--mock-gpu") {
				h.NeedCUDA(t)
				variables = []string{"LD_LIBRARY_PATH=" + h.MockCUDA, "OMPTEL_CUPTI=0"}
			}
			if !strings.Contains(flags, " -g") {
				count-- // only their files tell the two same_name apart
			}
			compileIn(t, dir, flags+" --driver-mode=g++ main.cpp "+filepath.Join(dir, "other.cpp")+" -o program")
			kernels := expectKernelsAsRun(t, journalOf(t, dir, variables...), count)
			if strings.Contains(flags, " -g ") && !strings.HasSuffix(flags, " -s") {
				texts := map[string]bool{}
				for _, kernel := range kernels {
					texts[source.LambdaText(kernel)] = true
				}
				delete(texts, "")
				if len(texts) != 3 {
					t.Errorf("the three lambdas have the texts %v", texts)
				}
			}
		})
	}
}

func TestFortranKernelsAreListedAsTheyRun(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"-g -O2", "-O0"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			dir := kernelSources(t)
			h.Must(t, dir, h.Flang(strings.Fields("kernels.f90 -o program "+flags)...)...)
			expectKernelsAsRun(t, journalOf(t, dir), 4)
		})
	}
}

func TestKernelsThatDoNotRunAreListed(t *testing.T) {
	t.Parallel()
	const program = "-g -O2 fallback.c -o program "
	all := []string{"never fallback.c:7", "too_small fallback.c:12", "on_host fallback.c:17", "main fallback.c:25", "in_library library.c:2"}
	expect := func(t *testing.T, file *journal.File, wantKnown bool, labels []string, modules ...string) {
		t.Helper()
		resolver := resolverOf(t, file)
		kernels, known := resolver.Kernels()
		var got []string
		for _, kernel := range kernels {
			got = append(got, kernel.Label())
		}
		if known != wantKnown || !slices.Equal(got, labels) || !slices.Equal(resolver.KernelModules(), modules) {
			t.Errorf("known is %v for %q in %q", known, got, resolver.KernelModules())
		}
	}
	t.Run("in an idle library", func(t *testing.T) {
		t.Parallel()
		dir := kernelSources(t)
		compileIn(t, dir, "-g -O2 -shared -fPIC library.c -o libwork.so")
		compileIn(t, dir, program+"-L. -lwork -Wl,-rpath,$ORIGIN")
		file := journalOf(t, dir, "OMP_TARGET_OFFLOAD=default")
		expect(t, file, true, all, "program", "libwork.so")
		if err := os.Chtimes(filepath.Join(dir, "libwork.so"), time.Time{}, time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		expect(t, file, false, all[:4], "program")
		h.Must(t, dir, "rm", "program")
		expect(t, file, false, nil)
	})
	t.Run("in a file built for the host", func(t *testing.T) {
		t.Parallel()
		dir := kernelSources(t)
		h.Must(t, dir, "clang-22", "-fopenmp", "-g", "-O2", "-c", "library.c")
		compileIn(t, dir, program+"library.o")
		expect(t, journalOf(t, dir, "OMP_TARGET_OFFLOAD=default"), true, all, "program")
	})
	t.Run("in a program built for the host", func(t *testing.T) {
		t.Parallel()
		dir := kernelSources(t)
		h.Write(t, filepath.Join(dir, "start.c"), "int omp_get_max_threads(void); __attribute__((constructor)) void start(void) { omp_get_max_threads(); }")
		h.Must(t, dir, strings.Fields("clang-22 -fopenmp "+program+"library.c start.c")...)
		expect(t, journalOf(t, dir, "OMP_TARGET_OFFLOAD=default"), false, all)
	})
}
