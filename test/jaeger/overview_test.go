//go:build jaeger

package jaeger

import (
	"net/url"
	"path/filepath"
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
	checkRows(t, shown[totals+1:], slices.Repeat([]string{"L"}, 10)...)
	h.Contains(t, strings.Join(shown[:totals], "\n"), "ranges (totals)\nstep (total)")
	click(b, "a.span-name", "repeated_alloc at hundred.c:")
	click(b, ".AccordianKeyValues--header", "Tags")
	b.WaitForText("omp.finding.remedy", "omptel fix")
	b.Screenshot("jaeger-finding.png")

	b.Open(way[1])
	for _, part := range []string{"what to fix", "ranges (totals)", "where the time went", "index of later segments"} {
		b.WaitForText(part)
		b.Eval(`[...document.querySelectorAll(".span-name-wrapper")].find((e) => e.innerText.includes("` + part + `")).querySelector(".SpanTreeOffset").click()`)
	}
	b.WaitForText("first segment", "kernel stage100")
	shown = slices.DeleteFunc(rows(b), func(name string) bool { return strings.HasPrefix(name, "slowest region") })
	checkRows(t, shown, "hundred", "what to fix", "ranges", "where the time went", "index of later segments", "first segment", "overview begins", "device 0 init")
	if !regexp.MustCompile(`\nstep\nL\d+ target stage100`).MatchString(strings.Join(shown, "\n")) {
		t.Errorf("no region is under its range: %q", shown)
	}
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
	b.WaitForText("4 Traces", "rank 0 heat", "rank 3 heat")
	b.Screenshot("jaeger-search.png")
	b.Open(ways[2][1])
	b.WaitForText("repeated_alloc at heat.c:", "L10 target step heat.c:10 (total)")
	b.Screenshot("jaeger-rank.png")
}

// follow opens a row, and then its one reference that leads to another span.
func follow(b *h.Browser, row string) {
	click(b, "a.span-name", row)
	click(b, ".AccordianReferences--header, .AccordianText--header, [role=switch]", "References")
	if href := b.Eval(`document.querySelector('.ReferencesList a[target]')?.href`); href != "undefined" {
		b.Open(href)
	} else {
		b.Eval(`[...document.querySelectorAll('.ReferencesList a')].at(-1).click()`)
	}
}

func TestFromTheDefaultSearchToAFindingsSpan(t *testing.T) {
	s, dir, b := start(t, "scripts/jaeger"), t.TempDir(), h.NewBrowser(t)
	h.Must(t, dir, "OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, "OMPTEL_FLUSH_TIMEOUT=5m", h.Omptel, "run", "-q", "--", h.Build(t, "examples/heat.c"), "16", "8000")
	sent := h.SpansOf(t, dir)
	s.stored(sent)
	b.Resize(1280, 800)
	b.Open(s.ui + "/search?service=heat&limit=20")
	b.WaitForText("20 Traces")
	h.Contains(t, b.Eval(`document.querySelector(".ResultItemTitle").innerText`), "overview: start here")
	results := strings.Fields(b.Eval(`[...document.querySelectorAll("a.ResultItemTitle--item")].map((a) => a.href).join(" ")`))
	for _, result := range []string{results[0], results[5]} { // the second is a segment
		b.Open(result)
		follow(b, "to the overview")
		b.WaitForText("what to fix", "where the time went")
		h.Contains(t, b.Eval("location.href"), overview(sent))
	}
	b.Open(s.ui + "/trace/" + overview(sent))
	b.WaitForText("L17 ~")
	follow(b, "one of its spans")
	// Jaeger opens that span, and folds its children.
	row := sent[slices.IndexFunc(sent, func(s h.Span) bool { return strings.Contains(s.Name, "one of its spans") })]
	b.WaitForText("L10 target step heat.c:10", row.Links[0].SpanID)
}

func TestTheOverviewHasANameWhileTheProgramRuns(t *testing.T) {
	s, dir, b := start(t, "scripts/jaeger"), t.TempDir(), h.NewBrowser(t)
	source := filepath.Join(dir, "waits.c")
	h.Write(t, source, "#include <stdio.h>\nint main(void) {\n#pragma omp target\n;\ngetchar(); }\n")
	cmd := h.Command(t, dir, h.Traced("OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, h.Build(t, source))...)
	input, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), cmd.Wait() }()
	h.Eventually(t, "the first spans", func() bool { return len(s.search("waits", "{}")) > 0 })
	b.Open(s.ui + "/search?service=waits")
	b.WaitForText("1 Trace", "waits: overview begins")
}
