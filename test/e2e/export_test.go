package e2e

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	h "omptel/test/harness"
)

const endpointIs = "OTEL_EXPORTER_OTLP_ENDPOINT="

func TestExamplesGiveWhatTheirSourceImplies(t *testing.T) {
	t.Parallel()
	const array = 20 * 20 * 8
	for source, want := range map[string]h.Totals{
		"examples/heat.c": h.HeatTotals(20, 600),
		"examples/heat_tuned.c": {Regions: 602, Kernels: 600, Allocs: 2, Frees: 2,
			H2D: h.Copies{Count: 2, Bytes: 2 * array}, D2H: h.Copies{Count: 1, Bytes: array}},
	} {
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(h.Build(t, source), "20", "600")...)
		report, spans := h.ReportOf(t, dir), h.SpansOf(t, dir)
		if report.Totals != want || h.Count(spans) != want {
			t.Errorf("%s: report %+v, spans %+v, want %+v", source, report.Totals, h.Count(spans), want)
		}
		h.CheckTree(t, spans)
		line := h.LineOf(t, h.Read(t, h.Path(source)), "#pragma omp target teams")
		for _, s := range spans {
			if a := s.Attributes; s.Kind() == "kernel" && (a.Text("code.file.path") != source || a.Number("code.line.number") != line) {
				t.Fatalf("a kernel is at %v, not at line %d", a, line)
			}
		}
	}
}

// paced is testdata/paced.c, running.
type paced struct {
	t      *testing.T
	input  io.WriteCloser
	output *bufio.Reader
	stderr strings.Builder
	wait   func() error
}

func startPaced(t *testing.T, dir string, words ...string) *paced {
	p, cmd := &paced{t: t}, h.Command(t, dir, h.Traced(words...)...)
	p.input, _ = cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	p.output, p.wait, cmd.Stderr = bufio.NewReader(output), cmd.Wait, &p.stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *paced) offload(regions int) {
	_, _ = fmt.Fprintln(p.input, regions)
	if line, _ := p.output.ReadString('\n'); line != "done\n" {
		p.t.Fatalf("the program said %q", line)
	}
}

func (p *paced) end() string {
	_ = p.input.Close()
	if err := p.wait(); err != nil {
		p.t.Fatal(err, p.stderr.String())
	}
	return p.stderr.String()
}

func checkSameAsLater(t *testing.T, dir string, live *collector) {
	t.Helper()
	var later collector
	h.Must(t, dir, "OTEL_RESOURCE_ATTRIBUTES=not=this", h.Omptel, "export", "--endpoint", later.url(t, "http"), "omptel-traces")
	if later.count() == 0 || !maps.Equal(live.spans, later.spans) {
		t.Errorf("the %d spans of live export are not the %d of a later one", live.count(), later.count())
	}
}

func TestLiveExportSurvivesARestartAndEqualsALaterOne(t *testing.T) {
	t.Parallel()
	program := h.Build(t, "test/e2e/testdata/paced.c")
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		var live collector
		dir := t.TempDir()
		address, stop := live.serve(t, protocol, "127.0.0.1:0")
		p := startPaced(t, dir, endpointIs+address, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OMPTEL_FLUSH_TIMEOUT=2m",
			"OMPTEL_MAX_SPANS=30k", "OMPTEL_HOST=1", program)
		p.offload(1)
		h.Eventually(t, "spans while the program is idle", func() bool { return live.count() >= 4*6 })
		stop()
		p.offload(3000)
		live.serve(t, protocol, address)
		h.Eventually(t, "export to catch up", func() bool { return live.count() > 6000 })
		p.offload(3000)
		h.Contains(t, p.end(), "trace written and exported")
		checkSameAsLater(t, dir, &live)
		if traces := h.CheckTree(t, h.SpansOf(t, dir)); len(traces) < 10 {
			t.Errorf("only %d traces", len(traces))
		}
	}
}

func TestCollectorTrouble(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	run := func(t *testing.T, words ...string) (dir, stderr string) {
		dir = t.TempDir()
		stderr = h.Must(t, dir, h.Traced(append(words, heat, "4", "2")...)...).Stderr
		if strings.Count(stderr, "\n") != 1 {
			t.Errorf("not one line: %q", stderr)
		}
		return dir, stderr
	}
	exportFails := func(t *testing.T, dir, cause string, words ...string) {
		r := h.Run(t, dir, append(words, h.Omptel, "export", "--timeout", "3s", "omptel-traces")...)
		h.Contains(t, r.Stderr, cause)
		if r.Status != 2 {
			t.Errorf("export ended with %d", r.Status)
		}
	}

	t.Run("busy", func(t *testing.T) {
		var asked atomic.Int64
		c := collector{intercept: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			switch n {
			case 1:
				asked.Store(time.Now().UnixNano())
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			case 2:
				if time.Since(time.Unix(0, asked.Load())) < time.Second {
					t.Error("Retry-After was not respected")
				}
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return n <= 2
		}}
		dir, _ := run(t, endpointIs+c.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=1m")
		checkSameAsLater(t, dir, &c)
	})
	// With an hour's timeout, these two would outlast the test if they waited.
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run("refused "+protocol, func(t *testing.T) {
			settings := []string{endpointIs + deadURL(t), "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol, "OMPTEL_FLUSH_TIMEOUT=1h"}
			dir, stderr := run(t, settings...)
			h.Contains(t, stderr, "no spans were sent", "refused", "omptel export "+dir)
			for _, command := range [][]string{{"export", "omptel-traces"}, {"run", "-q", "--", heat, "4", "2"}} {
				r := h.Run(t, dir, slices.Concat(settings, []string{h.Omptel}, command)...)
				if strings.Count(r.Stderr, "the connection was refused") != 1 || (r.Status == 2) != (command[0] == "export") {
					t.Errorf("%s: %+v", command[0], r)
				}
			}
		})
	}
	t.Run("hangs", func(t *testing.T) {
		c := collector{intercept: func(_ int, _ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }}
		endpoint := endpointIs + c.url(t, "http")
		dir, stderr := run(t, endpoint, "OMPTEL_FLUSH_TIMEOUT=500ms", "OTEL_EXPORTER_OTLP_TIMEOUT=3600000")
		h.Contains(t, stderr, "omptel export "+dir)
		exportFails(t, dir, "does not answer", endpoint)
	})
	t.Run("rejects some", func(t *testing.T) {
		c := collector{intercept: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			answer, _ := proto.Marshal(&collectorpb.ExportTraceServiceResponse{
				PartialSuccess: &collectorpb.ExportTracePartialSuccess{RejectedSpans: 2, ErrorMessage: "too old"}})
			w.Header().Set("Content-Type", "application/x-protobuf")
			_, _ = w.Write(answer)
			return true
		}}
		endpoint := endpointIs + c.url(t, "http")
		dir, stderr := run(t, endpoint)
		h.Contains(t, stderr, "too old")
		exportFails(t, dir, "rejected 2 spans", endpoint)
	})
	t.Run("wrong port or scheme", func(t *testing.T) {
		web, rpc := new(collector).url(t, "http"), new(collector).url(t, "grpc")
		dir, stderr := run(t, endpointIs+web, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")
		h.Contains(t, stderr, "speak HTTP and not gRPC")
		exportFails(t, dir, "speak gRPC", endpointIs+rpc)
		exportFails(t, dir, "use http://", endpointIs+strings.Replace(web, "http", "https", 1))
		exportFails(t, dir, "no OTLP at that path", endpointIs+web+"/jaeger")
	})
	t.Run("TLS and secrets", func(t *testing.T) {
		c := collector{intercept: func(_ int, w http.ResponseWriter, r *http.Request) bool {
			if _, password, _ := r.BasicAuth(); password == "hunter22" && r.Header.Get("X-Key") == "top secret" {
				return false
			}
			http.Error(w, "bad key "+r.Header.Get("X-Key"), http.StatusBadRequest)
			return true
		}}
		server := httptest.NewTLSServer(&c)
		defer server.Close()
		ca := filepath.Join(t.TempDir(), "ca.pem")
		h.Write(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		endpoint, trust := endpointIs+strings.Replace(server.URL, "//", "//me:hunter22@", 1), "OTEL_EXPORTER_OTLP_CERTIFICATE="+ca
		dir, good := run(t, endpoint, trust, "OTEL_EXPORTER_OTLP_HEADERS=x-key=top%20secret")
		checkSameAsLater(t, dir, &c)
		_, wrongKey := run(t, endpoint, trust, "OTEL_EXPORTER_OTLP_HEADERS=x-key=wrongsecret")
		_, untrusted := run(t, endpoint)
		h.Contains(t, wrongKey+untrusted, "bad key", "OTEL_EXPORTER_OTLP_CERTIFICATE")
		all := good + wrongKey + untrusted + h.Must(t, dir, "sh", "-c", "cat omptel-traces/*").Stdout
		if strings.Contains(all, "hunter22") || strings.Contains(all, "top secret") || strings.Contains(all, "top%20") || strings.Contains(all, "wrongsecret") {
			t.Error("a secret reached a message or the journal")
		}
	})
	t.Run("turned off", func(t *testing.T) {
		var c collector
		for _, setting := range []string{"OTEL_SDK_DISABLED=TRUE", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=always_off"} {
			run(t, endpointIs+c.url(t, "http"), setting)
			if c.count() > 0 {
				t.Errorf("%s did not stop export", setting)
			}
		}
	})
	t.Run("no shared mappings", func(t *testing.T) {
		var c collector
		shim := filepath.Join(t.TempDir(), "disk.so")
		h.Must(t, "", "gcc", "-shared", "-fPIC", h.Path("test/lit/Inputs/bad_disk.c"), "-o", shim)
		dir, _ := run(t, endpointIs+c.url(t, "http"), "LD_PRELOAD="+shim, "NO_SHARED_MAPPINGS=1", "OMPTEL_FLUSH_TIMEOUT=1m")
		checkSameAsLater(t, dir, &c)
	})
	t.Run("one bad answer", func(t *testing.T) {
		c := collector{intercept: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			if n == 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
			return n == 1
		}}
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(heat, "4", "400")...)
		exportFails(t, dir, "500 Internal Server Error", endpointIs+c.url(t, "http"))
		if c.count() == 0 {
			t.Error("the later batches were not sent")
		}
	})
	t.Run("record mode under omptel run", func(t *testing.T) {
		var c collector
		dir := t.TempDir()
		h.Must(t, dir, endpointIs+c.url(t, "http"), "OMPTEL_MODE=record", h.Omptel, "run", "--", heat, "4", "2")
		checkSameAsLater(t, dir, &c)
	})
}

func TestContextFromTheEnvironment(t *testing.T) {
	t.Parallel()
	const traceID, spanID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	heat := h.Build(t, "examples/heat.c")
	process := func(words ...string) h.Span {
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(append(words, "TRACEPARENT=00-"+traceID+"-"+spanID+"-01", heat, "4", "2")...)...)
		for _, s := range h.SpansOf(t, dir) {
			if s.Kind() == "process" {
				return s
			}
		}
		return h.Span{}
	}
	s := process("OTEL_SERVICE_NAME=plate", "OTEL_RESOURCE_ATTRIBUTES=team=a%20b,my%2Ckey%3D=c, =d, service.name=other")
	if r := s.Resource; s.TraceID != traceID || s.ParentSpanID != spanID || r.Text("service.name") != "plate" ||
		r.Text("team") != "a b" || r.Text("my,key=") != "c" || r.Text("") != "" || r.Text("process.command_args") != "" {
		t.Errorf("%+v", s)
	}
	s = process("GITHUB_SERVER_URL=https://github.example", "GITHUB_REPOSITORY=a/b", "GITHUB_RUN_ID=7", "GITHUB_SHA=abc")
	if r := s.Resource; r.Text("cicd.pipeline.run.url.full") != "https://github.example/a/b/actions/runs/7" || r.Text("vcs.ref.head.revision") != "abc" {
		t.Errorf("in GitHub Actions: %+v", r)
	}
	if r := process("CI_PIPELINE_ID=8", "CI_COMMIT_REF_NAME=fix").Resource; r.Text("cicd.pipeline.run.id") != "8" || r.Text("vcs.ref.head.name") != "fix" {
		t.Errorf("in GitLab CI: %+v", r)
	}
	for _, variables := range [][]string{
		{"GITHUB_REF_NAME=42/merge", "GITHUB_HEAD_REF=fix"},
		{"GITHUB_REF_NAME=fix", "GITHUB_HEAD_REF="},
		{"CI_COMMIT_REF_NAME=refs/merge-requests/42/head", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix"},
	} {
		if branch := process(variables...).Resource.Text("vcs.ref.head.name"); branch != "fix" {
			t.Errorf("with %s the branch is %q", variables, branch)
		}
	}
	s = process("PMI_RANK=3", "OMPTEL_ARGS=1")
	if r := s.Resource; s.TraceID == traceID || len(s.Links) != 1 || s.Links[0].SpanID != spanID || r.Number("mpi.rank") != 3 ||
		r.Text("service.name") != "heat" || r.Text("process.command_args") == "" {
		t.Errorf("a rank: %+v", s)
	}
}
