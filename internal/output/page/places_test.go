package page

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/source"
)

func savedSource(t *testing.T, content string) (at func(line int, built time.Duration) *source.Site) {
	path := filepath.Join(t.TempDir(), "a.c")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(line int, built time.Duration) *source.Site {
		return &source.Site{Frame: source.Frame{File: path, Line: line}, Built: time.Now().Add(built).UnixNano()}
	}
}

func TestSourceAsEditorsSaveIt(t *testing.T) {
	at, known := savedSource(t, "\uFEFFone\r\n\ttwo \xff\r\nthree"), newPlaces(nil)
	two := known.of(at(2, time.Hour))
	if diff := cmp.Diff([]any{1, 3, map[int]string{1: "one", 2: "    two \uFFFD", 3: "three"}}, []any{two.First, two.Last, known.Files[two.Path]}); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for what, site := range map[string]*source.Site{"a newer file": at(1, -time.Hour), "a line past the end": at(4, time.Hour), "no line": at(0, time.Hour)} {
		if p := known.of(site); p.Missing == "" || p.Last != 0 {
			t.Errorf("%s gives %+v", what, p)
		}
	}
}

func TestSourceIsBounded(t *testing.T) {
	const lines = 5000
	at, known := savedSource(t, strings.Repeat(strings.Repeat("x", 500)+"\n", lines)), newPlaces(nil)
	var last *place
	for line := 1; line < lines; line += 10 {
		last = known.of(at(line, time.Hour))
	}
	held := 0
	for _, line := range known.Files[last.Path] {
		held += len(line)
	}
	if held < mostSourceBytes/2 || held > mostSourceBytes || !strings.Contains(last.Missing, "no room") {
		t.Errorf("the page holds %d bytes, and of the last site says %q", held, last.Missing)
	}
}

func TestShortName(t *testing.T) {
	const solver = "physics::hydro::Solver<std::vector<double, std::allocator<double>>, 4>::advance"
	for name, want := range map[string]string{"axpy<float>": "axpy<float>", solver: "Solver::advance", "lambda in " + solver: "lambda in Solver::advance"} {
		if got := shortName(name); got != want {
			t.Errorf("%s is shown as %s, not %s", name, got, want)
		}
	}
}

func TestALambdaLeadsToItsPragma(t *testing.T) {
	site := &source.Site{Frame: source.Frame{File: "forall.h", Line: 5, Function: "forall"}, Lambda: &source.Frame{File: "a.cpp", Line: 30}}
	known := newPlaces(nil)
	lambda := known.of(site)
	if pragma := known.ByID[lambda.Pragma]; lambda.Where != "a.cpp:30" || pragma.Where != "forall.h:5" {
		t.Errorf("%+v is at %+v", lambda, pragma)
	}
}
