package e2e

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	h "omptel/test/harness"
)

// store is what Jaeger has after some exports: each span once, by its trace and its id.
type store map[[2]string]h.Span

func (s store) add(t *testing.T, export string, spans []h.Span) {
	t.Helper()
	for _, span := range spans {
		id := [2]string{span.TraceID, span.SpanID}
		if known, seen := s[id]; seen && !cmp.Equal(known, span) {
			t.Fatalf("%s gave the span %q another content:\n%s", export, span.Name, cmp.Diff(known, span))
		}
		s[id] = span
	}
}

// overviews returns the rows of each trace that has a process span, with that span first.
func (s store) overviews() (all [][]h.Span) {
	for _, process := range s {
		if process.Kind() != "process" {
			continue
		}
		rows := []h.Span{process}
		for _, row := range s {
			if row.TraceID == process.TraceID && row.SpanID != process.SpanID {
				rows = append(rows, row)
			}
		}
		all = append(all, rows)
	}
	return all
}

func TestNoSequenceOfExportsContradictsItself(t *testing.T) {
	t.Parallel()
	choices := [][]string{
		{"--max-spans", "0"}, {"--max-spans", "40"}, {"--wrapper", "main"}, {"--site", "paced.c:8"}, {"--from", "1ms"}, {"--to", "1h"},
	}
	dir, stored, random := t.TempDir(), store{}, rand.New(rand.NewPCG(25, 1))
	export := func(times int) {
		for range times {
			flags := slices.Concat(choices[random.IntN(len(choices))], choices[random.IntN(len(choices))])
			flags = flags[:2*random.IntN(3)]
			stored.add(t, strings.Join(flags, " "), h.SpansOf(t, dir, flags...))
		}
	}
	p := startPaced(t, dir, "OMPTEL_MAX_SPANS=100", "OMPTEL_STACKS=1", h.Build(t, "test/e2e/testdata/paced.c"))
	for range 3 {
		p.offload(10)
		export(6)
	}
	p.end()
	export(24)
	stored.add(t, "the last export", h.SpansOf(t, dir, "--max-spans", "0"))

	finished := 0
	for _, rows := range stored.overviews() {
		process, kernels, names := rows[0], 0, map[string]int{}
		for _, row := range rows {
			kernels += row.Attributes.Number("omp.kernels")
			if row.Kind() == "summary" || row.Kind() == "finding" {
				names[row.Name]++
			}
			if row.Status.Code != 0 || row.Attributes.Text("omp.spans.omitted") != "" {
				t.Errorf("%s has the row %+v", process.Name, row)
			}
		}
		soFar := strings.Contains(process.Resource.Text("omptel.view"), "so far")
		isPartial := kernels == 40 || kernels == 80 || names["is still running"] > 0
		if kernels != 120 && !isPartial || isPartial && !soFar {
			t.Errorf("%s has %d kernels in the rows %v", process.Name, kernels, names)
		}
		if names["span limit"] > 1 || names["findings"] > 1 {
			t.Errorf("%s repeats rows: %v", process.Name, names)
		}
		if process.Resource.Text("omptel.view") == "" {
			finished++
		}
	}
	if finished != 1 || len(stored.overviews()) < 5 {
		t.Errorf("%d of %d overviews are the process's own", finished, len(stored.overviews()))
	}
}

func TestTheCommandsInHintsWorkInAnyFolder(t *testing.T) {
	t.Parallel()
	var c collector
	dir := t.TempDir() + "/it's $HOME"
	h.Must(t, "", "mkdir", dir)
	h.Run(t, dir, "OMPTEL_MAX_SPANS=7", h.Omptel, "run", "-q", h.Build(t, endingSource), "kill")
	pasted := 0
	for _, span := range h.SpansOf(t, dir) {
		if _, command, found := strings.Cut(span.Attributes.Text("omp.hint"), ": omptel "); found {
			h.Must(t, "/", endpointIs+c.url(t, "http"), "sh", "-c", h.Omptel+" "+command)
			pasted++
		}
	}
	if pasted < 3 || c.count() < 3*6 {
		t.Errorf("%d commands sent %d spans", pasted, c.count())
	}
}

func TestLiveExportOutlastsRefusals(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusUnauthorized, http.StatusNotFound} {
		var refused atomic.Int32
		live := collector{intercept: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			if n <= 2 {
				refused.Add(1)
				w.WriteHeader(status)
			}
			return n <= 2
		}}
		dir := t.TempDir()
		p := startPaced(t, dir, endpointIs+live.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=2m", h.Build(t, "test/e2e/testdata/paced.c"))
		p.offload(1)
		h.Eventually(t, "spans while the program runs", func() bool { return live.count() >= 4*6 })
		h.Contains(t, p.end(), "trace written and exported")
		if refused.Load() != 2 {
			t.Errorf("%d requests were refused", refused.Load())
		}
		checkSameAsLater(t, dir, &live)
	}
}

func TestAnExportWithoutTheProgramHasItsOwnTraces(t *testing.T) {
	t.Parallel()
	dir, stored, heat := t.TempDir(), store{}, h.Build(t, "examples/heat.c")
	h.Must(t, dir, h.Traced(heat, "4", "2")...)
	stored.add(t, "with the program", h.SpansOf(t, dir))
	h.Must(t, dir, "sh", "-c", "rm omptel-traces/*.sites $0", heat)
	stored.add(t, "without it", h.SpansOf(t, dir))
	if n := len(stored.overviews()); n != 2 {
		t.Errorf("there are %d overviews", n)
	}
}
