package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "omptel/test/harness"
)

func times(s h.Span) (start, length int) {
	start, _ = strconv.Atoi(s.StartTimeUnixNano)
	end, _ := strconv.Atoi(s.EndTimeUnixNano)
	return start, end - start
}

// rowsUnder returns the children of the first span whose name has a prefix, in Jaeger's order: by whole microseconds.
func rowsUnder(t *testing.T, spans []h.Span, prefix string) (rows []h.Span, names []string) {
	t.Helper()
	parent := slices.IndexFunc(spans, func(s h.Span) bool { return strings.HasPrefix(s.Name, prefix) })
	if parent < 0 {
		t.Fatalf("no span is named %s", prefix)
	}
	rows = slices.DeleteFunc(slices.Clone(spans), func(s h.Span) bool { return s.ParentSpanID != spans[parent].SpanID })
	micros := func(s h.Span) int { start, _ := times(s); return start / 1000 }
	slices.SortFunc(rows, func(a, b h.Span) int { return cmp.Compare(micros(a), micros(b)) })
	for i, s := range rows {
		names = append(names, s.Name)
		if i > 0 && micros(s) == micros(rows[i-1]) {
			t.Errorf("%s and %s have no order", s.Name, rows[i-1].Name)
		}
	}
	return rows, names
}

func TestTheOverviewOpensWithTheReportsFindings(t *testing.T) {
	t.Parallel()
	var live collector
	dir := t.TempDir()
	source, endpoint := filepath.Join(dir, "heat.c"), live.url(t, "http")
	h.Write(t, source, h.Read(t, h.Path("examples/heat.c")))
	h.Must(t, dir, h.Path("scripts/offload-cc"), "-g", "-O2", source, "-o", "heat")
	said := h.Must(t, dir, h.Traced(endpointIs+endpoint, "OMPTEL_FLUSH_TIMEOUT=2m", "OMPTEL_STACKS=1", "./heat", "64", "500")...).Stderr
	checkSameAsLater(t, dir, &live)
	spans := h.SpansOf(t, dir)

	parts, names := rowsUnder(t, spans, "heat")
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "slowest region") })
	if want := []string{"what to fix", "where the time went (totals)", "index of later segments", "first segment (events)"}; !slices.Equal(names, want) {
		t.Errorf("the parts are %q", names)
	}
	id := parts[0].TraceID
	h.Contains(t, said, "the overview is trace "+id)
	h.Contains(t, h.Must(t, dir, "OMPTEL_UI=ui:1/", h.Omptel, "export", "--endpoint", endpoint, "omptel-traces").Stderr, "open http://ui:1/trace/"+id+" ")

	repeated := func(spans []h.Span) h.Span {
		rows, names := rowsUnder(t, spans, "what to fix")
		i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "repeated_alloc at heat.c:") })
		if i < 0 || rows[i].Kind() != "finding" {
			t.Fatalf("to fix: %q", names)
		}
		return rows[i]
	}
	finding := repeated(spans)
	h.Contains(t, finding.Name, fmt.Sprintf("L%d ~", h.LineOf(t, h.Read(t, source), "t < steps")))
	report := strings.Join(strings.Fields(h.Must(t, dir, h.Omptel, "report", "omptel-traces").Stdout), " ")
	lead, rows, _ := strings.Cut(finding.Attributes.Text("omp.finding.remedy"), "\n")
	h.Contains(t, report, finding.Attributes.Text("omp.finding")+" "+lead)
	h.Contains(t, rows, "size 32 KiB; map tofrom\n", "omptel fix")

	// Without the source the remedy is vaguer. That must add a span, and change none.
	if err := os.Remove(source); err != nil {
		t.Fatal(err)
	}
	other := repeated(h.SpansOf(t, dir))
	if same := other.Attributes.Text("omp.finding.remedy") == finding.Attributes.Text("omp.finding.remedy"); same != (other.SpanID == finding.SpanID) {
		t.Errorf("with the source %+v, and without it %+v", finding, other)
	}
}

func TestSummariesAreABarChart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Traced(h.Build(t, "examples/heat_tuned.c"), "20", "10")...)
	spans := h.SpansOf(t, dir)
	rows, names := rowsUnder(t, spans, "where the time went")
	if len(rows) != 3 { // the kernel, and the two ends of its target data
		t.Errorf("the summaries are %q", names)
	}
	for i, s := range rows {
		time := s.Attributes.Number("omp.time_ns")
		if _, length := times(s); length != time || i > 0 && time > rows[i-1].Attributes.Number("omp.time_ns") {
			t.Errorf("row %d lasts %d ns: %+v", i, length, s)
		}
	}
}

func named(t *testing.T, spans []h.Span, part string) h.Span {
	t.Helper()
	i := slices.IndexFunc(spans, func(s h.Span) bool { return strings.Contains(s.Name, part) })
	if i < 0 {
		t.Fatalf("no span is named %q", part)
	}
	return spans[i]
}

func TestTheOverviewHasTheRangesTotals(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Traced(h.Build(t, "test/e2e/testdata/phases.c"))...)
	spans := h.SpansOf(t, dir, "--max-spans", "0")
	var time int
	for _, s := range spans {
		if s.Kind() == "range" && s.Name == "dynamics" {
			time += s.Attributes.Number("omp.duration_ns")
		}
	}
	total := named(t, spans, "dynamics (total)")
	if _, length := times(total); length != time || total.Attributes.Number("omp.range.count") != 60 || total.ParentSpanID != named(t, spans, "timestep (total)").SpanID {
		t.Errorf("its spans take %d ns, and the total is %+v", time, total)
	}
}

func TestTheOverviewSaysHowAProcessEnded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := filepath.Join(dir, "ends.c")
	h.Write(t, source, "int main(int argc, char **argv) {\n#pragma omp target\nif (argc > 1) *(volatile int *)8 = 0;\nreturn argv ? 5 : 0; }\n")
	program := h.Build(t, source)

	var live collector
	h.Run(t, dir, h.Traced(endpointIs+live.url(t, "http"), program)...)
	checkSameAsLater(t, dir, &live)
	spans := h.SpansOf(t, dir)
	process := spans[slices.IndexFunc(spans, func(s h.Span) bool { return s.Kind() == "process" })]
	if named(t, spans, "exited with status 5").Status.Code != 2 || process.Status.Code != 2 || process.Attributes.Number("process.exit.code") != 5 {
		t.Errorf("the process is %+v", process)
	}

	for _, around := range [][]string{{"sh", "-c", `"$@"; exit $?`, "sh"}, h.MPIRun("1")} {
		h.Run(t, dir, slices.Concat([]string{h.Omptel, "run", "-q", "--"}, around, []string{program, "crash"})...)
		h.Contains(t, named(t, h.SpansOf(t, dir), "no clean exit").Name, "L2 SIGSEGV", "in the kernel at ends.c:2")
	}
}
