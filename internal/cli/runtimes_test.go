package cli

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// unpackRuntimes makes a folder of each runtime's trace, and returns their names.
func unpackRuntimes(t *testing.T) (names []string) {
	inFixturesOf(t, "runtimes")
	archives, _ := filepath.Glob("*.zip")
	for _, archive := range archives {
		files, err := zip.OpenReader(archive)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(archive, ".zip")
		if err := os.CopyFS(name, files); err != nil {
			t.Fatal(err)
		}
		_ = files.Close()
		names = append(names, name)
	}
	if len(names) < 10 {
		t.Fatalf("there are traces only of %q", names)
	}
	return names
}

func TestEachRuntimesTraceHasTheSitesOfTheSource(t *testing.T) {
	for _, name := range unpackRuntimes(t) {
		t.Run(name, func(t *testing.T) {
			stdout, stderr, status := run("report -f json " + name)
			if status != 0 || stderr != "" {
				t.Fatalf("status %d: %s", status, stderr)
			}
			h.CheckSites(t, h.Read(t, "constructs.c"), stdout)
		})
	}
}

func TestEachRuntimesBaselinePassesOnTheOthers(t *testing.T) {
	names := unpackRuntimes(t)
	for _, base := range names {
		run("baseline -o " + base + ".json " + base)
		for _, name := range names {
			stdout, stderr, status := run("diff " + base + ".json " + name)
			if status != 0 || strings.Contains(strings.ToLower(stdout), "improvement") {
				t.Errorf("%s on %s: status %d:\n%s%s", base, name, status, stdout, stderr)
			}
		}
	}
}

func TestCompareSaysWhenTimesAreOfDifferentKinds(t *testing.T) {
	unpackRuntimes(t)
	for sides, want := range map[string]string{
		"llvm-22 amd-22":  "have the host plugin's times, which are the CPU's; after, they have a device's own times",
		"amd-22 llvm-17":  "have a device's own times; after, they have launch times",
		"llvm-22 llvm-18": "",
	} {
		stdout, _, _ := run("compare " + sides)
		stdout = strings.Join(strings.Fields(stdout), " ")
		if strings.Contains(stdout, "of different kinds") != (want != "") || !strings.Contains(stdout, want) || strings.Contains(stdout, " New ") {
			t.Errorf("%s: %s", sides, stdout)
		}
	}
	if _, stderr, _ := run("compare amd-22 llvm-17 -f csv"); !strings.Contains(stderr, "of different kinds") {
		t.Errorf("beside CSV: %s", stderr)
	}
	stdout, _, _ := run("compare amd-22 llvm-17 --by variable")
	h.Contains(t, stdout, "(launch)  not comparable")
}
