//go:build jaeger

// Package jaeger tests against a real Jaeger and a real browser.
package jaeger

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	h "omptel/test/harness"
)

type server struct {
	t                     *testing.T
	ui, query, grpc, http string
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// start runs one of the scripts that start Jaeger, on ports of its own.
func start(t *testing.T, script string) *server {
	ui, query, grpc, web := freePort(t), freePort(t), freePort(t), freePort(t)
	cmd := h.Command(t, "", "JAEGER_UI_PORT="+ui, "JAEGER_QUERY_PORT="+query, "JAEGER_GRPC_PORT="+grpc,
		"JAEGER_HTTP_PORT="+web, "OPENSEARCH_PORT="+freePort(t), h.Path(script))
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = os.Stderr, func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 0
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	const local = "http://127.0.0.1:"
	if line, _ := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, local+ui) {
		t.Fatalf("%s said %q", script, line)
	}
	return &server{t, local + ui, local + query, local + grpc, local + web}
}

func (s *server) get(path string) string {
	response, err := http.Get(s.ui + path)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (s *server) trace(id string) (spans []h.Span) {
	body := s.get("/api/v3/traces/" + id)
	for line := range strings.Lines(body) {
		spans = append(spans, h.Decode[struct{ Result h.Traces }](s.t, line).Result.Spans()...)
	}
	return spans
}

// stored returns what Jaeger has of the traces of these spans, once that is at least as much.
func (s *server) stored(sent []h.Span) (spans []h.Span) {
	for id, members := range h.CheckTree(s.t, sent) {
		var got []h.Span
		h.Eventually(s.t, "trace "+id, func() bool { got = s.trace(id); return len(got) >= len(members) })
		spans = append(spans, got...)
	}
	return spans
}

func overview(spans []h.Span) string {
	for _, s := range spans {
		if s.Kind() == "process" {
			return s.TraceID
		}
	}
	return ""
}

func click(b *h.Browser, selector, text string) {
	b.WaitForText(text)
	b.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.innerText.includes(%q)).click()`, selector, text))
}

func (s *server) checkNoWarnings(id string) {
	s.t.Helper()
	if _, warnings, found := strings.Cut(s.get("/api/traces/"+id), `"warnings":["`); found {
		s.t.Errorf("Jaeger warns: %.300s", warnings)
	}
}

func TestBothTransports(t *testing.T) {
	s, heat := start(t, "scripts/jaeger"), h.Build(t, "examples/heat.c")
	line := h.LineOf(t, h.Read(t, h.Path("examples/heat.c")), "#pragma omp target")
	for protocol, endpoint := range map[string]string{"http/protobuf": s.http, "HTTP/JSON": s.http, "grpc": s.grpc} {
		dir, settings := t.TempDir(), []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint}
		if protocol != "http/protobuf" {
			settings = append(settings, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_COMPRESSION=gzip")
		}
		h.Must(t, dir, h.Traced(append(settings, heat, "16", "700")...)...)
		sent := h.SpansOf(t, dir)
		check := func(when string) {
			spans := s.stored(sent)
			traces := h.CheckTree(t, spans)
			if len(spans) != len(sent) || len(traces) != 5 || h.Count(spans) != h.HeatTotals(16, 700) {
				t.Errorf("%s, %s: %d of %d spans in %d traces, %+v", protocol, when, len(spans), len(sent), len(traces), h.Count(spans))
			}
			names, children := map[string]string{}, map[string]int{}
			for _, span := range spans {
				names[span.SpanID] = span.Name
			}
			for _, span := range spans {
				children[names[span.ParentSpanID]]++
			}
			if n := children[fmt.Sprintf("L%d target step heat.c:%[1]d", line)]; n != 700*9 {
				t.Errorf("the regions have %d children", n)
			}
		}
		check("live")
		h.Must(t, dir, append(settings, h.Omptel, "export", "omptel-traces")...)
		check("after a second export")
		s.checkNoWarnings(overview(sent))
	}
}

func TestWrongPorts(t *testing.T) {
	s, heat := start(t, "scripts/jaeger"), h.Build(t, "examples/heat.c")
	for _, c := range []struct{ endpoint, protocol, cause string }{
		{s.ui, "http/protobuf", "Jaeger's UI"},
		{s.ui, "http/json", "Jaeger's UI"},
		{s.ui, "grpc", "speak HTTP and not gRPC"},
		{s.http, "grpc", "speak HTTP and not gRPC"},
		{s.grpc, "http/protobuf", "speak gRPC"},
		{s.query, "grpc", "speaks gRPC but takes no OTLP"},
	} {
		dir := t.TempDir()
		with := func(words ...string) []string {
			return append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + c.endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=" + c.protocol}, words...)
		}
		h.Contains(t, h.Must(t, dir, h.Traced(with(heat, "4", "2")...)...).Stderr, "no spans were sent", c.cause)
		for _, r := range []h.Result{h.Run(t, dir, with(h.Omptel, "export", "omptel-traces")...), h.Run(t, dir, with(h.Omptel, "doctor")...)} {
			h.Contains(t, r.Stdout+r.Stderr, c.cause)
			if r.Status == 0 {
				t.Errorf("%+v: success with %+v", c, r)
			}
		}
	}
}

func TestFromAMillionRegionsToTheSlowest(t *testing.T) {
	s, dir := start(t, "scripts/jaeger"), t.TempDir()
	const source = "test/jaeger/testdata/million.c"
	h.Must(t, dir, h.Traced("OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, "OMPTEL_FLUSH_TIMEOUT=5m", h.Build(t, source))...)
	sent := h.SpansOf(t, dir)
	stored := s.stored(sent)
	h.CheckTree(t, stored)
	regions, bytes, detail, omitted, slowest := 0, 0, 0, 0, h.Span{}
	for _, span := range stored {
		switch a := span.Attributes; span.Kind() {
		case "summary":
			regions, bytes = regions+a.Number("omp.count"), bytes+a.Number("omp.h2d.bytes")
			omitted += a.Number("omp.spans.omitted")
		case "process", "segment", "finding":
		default:
			detail++
			if span.Kind() == "target" && a.Number("omp.duration_ns") > slowest.Attributes.Number("omp.duration_ns") {
				slowest = span
			}
		}
	}
	// A region is six spans, and four devices and a load are five.
	if len(stored) != len(sent) || regions != 1e6 || bytes != 128e6 || detail > 50000 || detail < 45000 || detail+omitted != 6e6+5 {
		t.Errorf("%d of %d spans; %d regions, %d bytes; %d detailed and %d left out", len(stored), len(sent), regions, bytes, detail, omitted)
	}
	if slowest.Attributes.Number("omp.duration_ns") < 2e9 {
		t.Fatalf("the region that sleeps was not sent: %+v", slowest)
	}

	b := h.NewBrowser(t)
	b.Open(s.ui + "/trace/" + overview(sent))
	b.WaitForText("span limit", "slowest region: main million.c:")
	follow(b, "slowest region")
	b.WaitForText("segment", "target main million.c:")
	b.Screenshot("jaeger-slowest.png")
	h.Contains(t, b.Eval("location.href"), slowest.TraceID, slowest.SpanID)
}

func TestTraceInTheBrowser(t *testing.T) {
	s, dir := start(t, "scripts/jaeger"), t.TempDir()
	h.Must(t, dir, h.Traced("OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, h.Build(t, "examples/heat.c"), "1000", "2")...)
	b := h.NewBrowser(t)
	b.Open(s.ui + "/trace/" + overview(h.SpansOf(t, dir)))
	b.WaitForText("what to fix", "repeated_alloc at heat.c:", "target step heat.c:", "copy to device", "kernel step")
	b.Screenshot("jaeger.png")
}

func TestRanges(t *testing.T) {
	s, dir := start(t, "scripts/jaeger"), t.TempDir()
	h.Must(t, dir, h.Traced("OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, "OMPTEL_FLUSH_TIMEOUT=5m", h.Build(t, "test/e2e/testdata/phases.c"))...)
	sent := h.SpansOf(t, dir)
	stored := s.stored(sent)
	h.CheckPhases(t, stored)
	for id := range h.CheckTree(t, stored) {
		s.checkNoWarnings(id)
	}
	b := h.NewBrowser(t)
	b.Open(s.ui + "/trace/" + overview(sent))
	b.WaitForText("solve", "timestep", "dynamics", "target main phases.c:")
	b.Screenshot("jaeger-ranges.png")
}
