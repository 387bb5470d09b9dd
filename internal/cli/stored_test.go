package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// A later release may add fields and attributes, and must keep those that each format's release gave.
func TestStoredTracesOpenWhole(t *testing.T) {
	for version, names := range map[string][]string{"v1": {"detailed", "killed", "ranks", "device"}, "v2": {"detailed", "killed", "suite", "summed", "observed"}} {
		t.Run(version, func(t *testing.T) {
			inFixturesOf(t, version)
			checkReportsKept(t, names)
			checkSpansKept(t, slices.DeleteFunc(names, func(name string) bool { return slices.Contains([]string{"ranks", "suite", "summed", "observed"}, name) }))
		})
	}
}

func TestStoredRingOpensWhole(t *testing.T) {
	inFixturesOf(t, "v3")
	stdout, stderr, status := run("report -f json ring.omptel")
	if status != 0 || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, "were dropped at OMPTEL_MAX_SIZE") {
		t.Fatalf("status %d: %s", status, stderr)
	}
	checkReportKept(t, "ring", stdout)
}

func TestStoredBaselineOfASuite(t *testing.T) {
	inFixturesOf(t, "v2")
	// Each of the two calls of step is a site.
	if stdout, stderr, status := run("diff suite.baseline.json suite"); status != 0 || !strings.HasSuffix(stdout, "No regression at 2 sites.\n") {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
}

func TestStoredBaselineOfThreads(t *testing.T) {
	inFixturesOf(t, "v2")
	if stdout, stderr, status := run("diff summed.baseline.json summed"); status != 0 || !strings.Contains(stdout, "the most that any schedule") {
		t.Errorf("status %d: %s%s", status, stdout, stderr)
	}
}

func checkReportsKept(t *testing.T, names []string) {
	for _, name := range names {
		stdout, stderr, status := run("report -f json " + name)
		if status != 0 || stderr != "" {
			t.Fatalf("%s: status %d: %s", name, status, stderr)
		}
		checkReportKept(t, name, stdout)
	}
}

func checkReportKept(t *testing.T, name, report string) {
	var then, now any
	released, _ := os.ReadFile(name + ".json")
	if json.Unmarshal(released, &then) != nil || json.Unmarshal([]byte(report), &now) != nil {
		t.Fatalf("%s: a report is not JSON", name)
	}
	checkFindingsKept(t, name, then.(map[string]any), now.(map[string]any))
	checkKept(t, name, then, now)
}

func checkSpansKept(t *testing.T, names []string) {
	for _, name := range names {
		released, _ := os.ReadFile(name + ".spans")
		stdout, _, _ := run("dump -v " + name)
		then, now := strings.Split(string(released), "\n"), strings.Split(stdout, "\n")
		if len(now) != len(then) {
			t.Fatalf("%s: %d lines of spans, not %d", name, len(now), len(then))
		}
		for i := range then {
			for _, word := range words(then[i]) {
				if !slices.Contains(words(now[i]), word) {
					t.Errorf("%s: %s is missing from %s", name, word, now[i])
				}
			}
		}
	}
}

func words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" []", r) })
}

// checkFindingsKept takes the findings out of both reports. Advice may be corrected: there may
// be more of it, in another order and in other words.
func checkFindingsKept(t *testing.T, name string, then, now map[string]any) {
	for _, released := range then["findings"].([]any) {
		old, all := released.(map[string]any), now["findings"].([]any)
		i := slices.IndexFunc(all, func(f any) bool {
			return f.(map[string]any)["kind"] == old["kind"] && f.(map[string]any)["line"] == old["line"]
		})
		if i < 0 {
			t.Fatalf("%s has lost %v", name, old)
		}
		delete(old, "remedy")
		checkKept(t, name+".findings", old, all[i])
	}
	delete(then, "findings")
}

// checkKept fails unless now has all the values of then.
func checkKept(t *testing.T, path string, then, now any) {
	switch then := then.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range then {
			checkKept(t, path+"."+key, value, object[key])
		}
	case []any:
		list, _ := now.([]any)
		if len(list) != len(then) {
			t.Errorf("%s has %d entries, not %d", path, len(list), len(then))
			return
		}
		for i := range then {
			checkKept(t, fmt.Sprintf("%s[%d]", path, i), then[i], list[i])
		}
	default:
		if now != then {
			t.Errorf("%s is %v, not %v", path, now, then)
		}
	}
}

func TestStoredRunFileKeepsItsSignal(t *testing.T) {
	inFixtures(t)
	if _, stderr, status := run("baseline killed"); status != 2 || !strings.Contains(stderr, "ended by signal 9") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
