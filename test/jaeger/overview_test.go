//go:build jaeger

package jaeger

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

var link = regexp.MustCompile(`open (\S+/trace/([0-9a-f]{32})) for`)

// rows returns the names of the spans that the page has drawn, from the top.
func rows(b *h.Browser) []string {
	return strings.Split(b.Eval(`[...document.querySelectorAll(".endpoint-name")].map((e) => e.textContent).join("\n")`), "\n")
}

// widenNames drags the edge of the names' column to the right.
func widenNames(b *h.Browser) {
	b.Eval(`["mousedown", "mousemove", "mouseup"].forEach((type) => document.querySelector("[class*='Resizer--dragger']")
		.dispatchEvent(new MouseEvent(type, {bubbles: true, clientX: 440})))`)
}

func checkRows(t *testing.T, got []string, prefixes ...string) {
	t.Helper()
	if !slices.EqualFunc(got[:min(len(got), len(prefixes))], prefixes, strings.HasPrefix) {
		t.Errorf("the rows are %q, and should begin with %q", got, prefixes)
	}
}

// search returns the ids of the traces that have all the tags.
func (s *server) search(service, tags string) (ids []string) {
	found := h.Decode[struct{ Data []struct{ TraceID string } }](s.t, s.get("/api/traces?service="+service+"&tags="+url.QueryEscape(tags)))
	for _, trace := range found.Data {
		ids = append(ids, trace.TraceID)
	}
	return ids
}

func TestTheFirstScreenOfAHundredSites(t *testing.T) {
	s, dir, program := start(t, "scripts/jaeger"), t.TempDir(), h.Build(t, "test/jaeger/testdata/hundred.c")
	said := h.Must(t, dir, "OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, "OMPTEL_UI="+s.ui, "OMPTEL_FLUSH_TIMEOUT=5m", h.Omptel, "run", "--names", "--ranges", "--", program).Stderr
	way, sent := link.FindStringSubmatch(said), h.SpansOf(t, dir)
	if way == nil {
		t.Fatalf("no link in %q", said)
	}
	h.Must(t, dir, h.Omptel, "export", "--endpoint", s.http, "omptel-traces")
	if stored := s.stored(sent); len(stored) != len(sent) {
		t.Errorf("two exports left %d spans, and one has %d", len(stored), len(sent))
	}
	s.checkNoWarnings(way[2])
	if found := s.search("hundred", `{"omp.kind":"process"}`); !slices.Equal(found, way[2:]) {
		t.Errorf("the search finds %v, and the overview is %s", found, way[2])
	}
	operations := h.Decode[struct{ Data []string }](t, s.get("/api/services/hundred/operations")).Data
	if segments := slices.DeleteFunc(operations, func(name string) bool { return !strings.HasPrefix(name, "segment") }); len(segments) != 1 {
		t.Errorf("the segments are named %q", segments)
	}

	b := h.NewBrowser(t)
	b.Open(way[1])
	b.WaitForText("where the time went")
	widenNames(b)
	b.Screenshot("jaeger-overview.png")
	shown := rows(b)
	checkRows(t, shown, "hundred", "what to fix")
	// A busy machine may add gaps to the findings, and change the order of the sites.
	totals := slices.Index(shown, "where the time went (totals)")
	h.Contains(t, strings.Join(shown[:totals], "\n"), "repeated_alloc at hundred.c:")
	checkRows(t, shown[totals+1:], slices.Repeat([]string{"summary "}, 10)...)
	click(b, "a.span-name", "repeated_alloc at hundred.c:")
	click(b, ".AccordianKeyValues--header", "Tags")
	b.WaitForText("omp.finding.remedy", "omptel fix")
	b.Screenshot("jaeger-finding.png")

	b.Open(way[1])
	for _, part := range []string{"what to fix", "where the time went", "index of later segments"} {
		b.WaitForText(part)
		b.Eval(`[...document.querySelectorAll(".span-name-wrapper")].find((e) => e.innerText.includes("` + part + `")).querySelector(".SpanTreeOffset").click()`)
	}
	b.WaitForText("first segment", "kernel stage100")
	shown = slices.DeleteFunc(rows(b), func(name string) bool { return strings.HasPrefix(name, "slowest region") })
	checkRows(t, shown, "hundred", "what to fix", "where the time went", "index of later segments", "first segment", "device 0 init")
	h.Contains(t, strings.Join(shown, "\n"), "\nstep\ntarget stage100")
	b.Screenshot("jaeger-folded.png")
}

func TestFourRanks(t *testing.T) {
	s, dir := start(t, "scripts/jaeger"), t.TempDir()
	h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "--"}, h.MPIRun("4", h.Build(t, "examples/heat.c"), "64", "700")...)...)
	ways := link.FindAllStringSubmatch(h.Must(t, dir, h.Omptel, "export", "--endpoint", s.http, "--ui", s.ui, "omptel-traces").Stderr, -1)
	s.stored(h.SpansOf(t, dir))
	if found := s.search("heat", `{"omp.kind":"process"}`); len(found) != 4 || len(ways) != 4 {
		t.Fatalf("the search finds %v, and export gives %v", found, ways)
	}
	if found := s.search("heat", `{"omp.kind":"process","mpi.rank":"2"}`); !slices.Equal(found, ways[2][2:]) {
		t.Errorf("rank 2 has %v, and export gives %v", found, ways)
	}
	b := h.NewBrowser(t)
	b.Open(s.ui + "/search?service=heat&tags=" + url.QueryEscape(`{"omp.kind":"process"}`))
	b.WaitForText("4 Traces")
	b.Screenshot("jaeger-search.png")
	b.Open(ways[2][1])
	b.WaitForText("repeated_alloc at heat.c:", "summary heat.c:")
	b.Screenshot("jaeger-rank.png")
}
