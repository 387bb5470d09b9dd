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
	t              *testing.T
	ui, grpc, http string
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
	ui, grpc, web := freePort(t), freePort(t), freePort(t)
	cmd := h.Command(t, "", "JAEGER_UI_PORT="+ui, "JAEGER_QUERY_PORT="+freePort(t), "JAEGER_GRPC_PORT="+grpc,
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
	return &server{t, local + ui, local + grpc, local + web}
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

func TestBothTransports(t *testing.T) {
	s, heat := start(t, "scripts/jaeger"), h.Build(t, "examples/heat.c")
	line := h.LineOf(t, h.Read(t, h.Path("examples/heat.c")), "#pragma omp target")
	for protocol, endpoint := range map[string]string{"http/protobuf": s.http, "grpc": s.grpc} {
		dir, settings := t.TempDir(), []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint}
		if protocol == "grpc" {
			settings = append(settings, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")
		}
		h.Must(t, dir, h.Traced(append(settings, heat, "16", "700")...)...)
		sent := h.SpansOf(t, dir)
		check := func(when string) {
			spans := s.stored(sent)
			traces := h.CheckTree(t, spans)
			if len(spans) != len(sent) || len(traces) != 4 || h.Count(spans) != h.HeatTotals(16, 700) {
				t.Errorf("%s, %s: %d of %d spans in %d traces, %+v", protocol, when, len(spans), len(sent), len(traces), h.Count(spans))
			}
			names, children := map[string]string{}, map[string]int{}
			for _, span := range spans {
				names[span.SpanID] = span.Name
			}
			for _, span := range spans {
				children[names[span.ParentSpanID]]++
			}
			if n := children[fmt.Sprintf("target step heat.c:%d", line)]; n != 700*9 {
				t.Errorf("the regions have %d children", n)
			}
		}
		check("live")
		h.Must(t, dir, append(settings, h.Omptel, "export", "omptel-traces")...)
		check("after a second export")
		if body := s.get("/api/traces/" + overview(sent)); strings.Contains(body, `"warnings":["`) {
			t.Errorf("Jaeger warns: %.300s", body[strings.Index(body, `"warnings":["`):])
		}
	}
}

func TestTraceInTheBrowser(t *testing.T) {
	s, dir := start(t, "scripts/jaeger"), t.TempDir()
	h.Must(t, dir, h.Traced("OTEL_EXPORTER_OTLP_ENDPOINT="+s.http, h.Build(t, "examples/heat.c"), "1000", "2")...)
	b := h.NewBrowser(t)
	b.Open(s.ui + "/trace/" + overview(h.SpansOf(t, dir)))
	b.WaitForText("target step heat.c:", "copy to device", "kernel step")
	b.Screenshot("jaeger.png")
}
