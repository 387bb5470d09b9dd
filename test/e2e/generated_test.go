package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omptel/test/generated"
	h "omptel/test/harness"
)

var (
	seeds     = flag.Int("seeds", 2, "programs in TestGeneratedPrograms")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first program in TestGeneratedPrograms")
)

const scenariosPerProgram = 54

// The seed chooses one of these.
var generatedBuilds = [][]string{{"--llvm=19", "-O0"}, {"--llvm=22", "-O1"}, {"--llvm=22", "-O0"}, {"--llvm=19", "-O1"}}

type accessFinding struct {
	Kind      generated.Kind
	Line      int
	Variables []string
	Access    struct{ Line int }
	WrittenAt struct{ Line int } `json:"written_at"`
}

type neededBytes struct {
	H2D int `json:"needed_h2d_bytes"`
	D2H int `json:"needed_d2h_bytes"`
}

type accessReport struct {
	Findings []accessFinding
	Check    neededBytes
	Arrays   []struct {
		Names []string
		neededBytes
	}
}

// With -artifacts, go test keeps each program and its trace.
func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			scenarios := generated.Generate(uint64(seed), scenariosPerProgram)
			listing := generated.WriteC(scenarios)
			report := observeGenerated(t, listing.Text, generatedBuilds[seed%len(generatedBuilds)])
			unclaimed := slices.DeleteFunc(report.Findings, func(f accessFinding) bool { return !slices.Contains(generated.Kinds, f.Kind) })
			occurs := map[generated.Kind]bool{}
			for i, scenario := range scenarios {
				place := listing.Places[i]
				verdict, err := generated.Judge(scenario)
				if err != nil {
					t.Fatal(err)
				}
				var found []accessFinding
				found, unclaimed = findingsAt(place, unclaimed)
				problem := rightDiffers(scenario, verdict, found, report)
				if verdict.Mistake != nil {
					occurs[verdict.Mistake.Kind] = true
					problem = wrongDiffers(verdict.Mistake, place, found)
				}
				if problem != "" {
					t.Errorf("%s: %s\n%s", scenario.Name, problem, numberedLines(listing.Text, place))
				}
			}
			if len(unclaimed) > 0 {
				t.Errorf("these findings are in no scenario: %+v", unclaimed)
			}
			if len(occurs) != len(generated.Kinds) {
				t.Errorf("the only kinds of mistake in the program are %v", occurs)
			}
			if sum := report.needed(func([]string) bool { return true }); sum != report.Check {
				t.Errorf("the arrays need %+v, but the run's lower bound is %+v", sum, report.Check)
			}
		})
	}
}

func observeGenerated(t *testing.T, program string, build []string) accessReport {
	t.Helper()
	dir := t.ArtifactDir()
	h.Write(t, filepath.Join(dir, "generated.c"), program)
	h.Must(t, dir, slices.Concat([]string{h.Path("scripts/offload-cc")}, build, []string{"-g", "-w", "generated.c", "-o", "generated"})...)
	h.Must(t, dir, "OMP_NUM_THREADS=2", h.Omptel, "run", "-q", "--accesses", "-o", "trace", "--", "./generated")
	return h.Decode[accessReport](t, h.Must(t, dir, h.Omptel, "report", "trace", "--format", "json").Stdout)
}

// findingsAt takes out the findings whose access, or else whose directive, is in a scenario.
func findingsAt(place generated.Place, findings []accessFinding) (inside, outside []accessFinding) {
	for _, f := range findings {
		line := f.Access.Line
		if line == 0 {
			line = f.Line
		}
		if place.First <= line && line <= place.Last {
			inside = append(inside, f)
		} else {
			outside = append(outside, f)
		}
	}
	return inside, outside
}

func rightDiffers(scenario generated.Scenario, verdict generated.Verdict, found []accessFinding, report accessReport) string {
	if len(found) > 0 {
		return fmt.Sprintf("the model finds nothing, and omptel %+v", found)
	}
	for _, array := range scenario.Arrays {
		want, counted := verdict.Needed[array]
		got := report.needed(func(names []string) bool { return namesArray(names, array) })
		if counted && got != neededBytes(want) {
			return fmt.Sprintf("%s needs %+v in the model, and %+v in omptel", array.Name, want, got)
		}
	}
	return ""
}

func wrongDiffers(want *generated.Mistake, place generated.Place, found []accessFinding) string {
	line, writer := place.Lines[want.At], place.Lines[want.WrittenAt] // 0 where there is no such line
	if len(found) == 1 {
		got := found[0]
		atLine := line == 0 || got.Access.Line == line || want.At.Access < 0 && got.Line == line
		named := want.Array.Storage == generated.Buffer || namesArray(got.Variables, want.Array) // no clause maps a buffer
		if got.Kind == want.Kind && atLine && named && (writer == 0 || got.WrittenAt.Line == writer) {
			return ""
		}
	}
	return fmt.Sprintf("the model finds %s of %s[%d:%d] at line %d, written at line %d, and omptel %+v", want.Kind, want.Array.Name, want.Lo, want.Hi-want.Lo, line, writer, found)
}

// needed adds up the arrays that have certain names.
func (r accessReport) needed(matches func(names []string) bool) (sum neededBytes) {
	for _, array := range r.Arrays {
		if matches(array.Names) {
			sum.H2D += array.H2D
			sum.D2H += array.D2H
		}
	}
	return sum
}

// namesArray reports whether one of the names is the array's, or that of a section of it.
func namesArray(names []string, array *generated.Array) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == array.Name || strings.HasPrefix(name, array.Name+"[") })
}

func numberedLines(text string, place generated.Place) string {
	var numbered strings.Builder
	for i, line := range strings.Split(text, "\n")[place.First-1 : place.Last] {
		fmt.Fprintf(&numbered, "%5d %s\n", place.First+i, line)
	}
	return numbered.String()
}
